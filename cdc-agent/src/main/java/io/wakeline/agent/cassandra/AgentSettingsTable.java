package io.wakeline.agent.cassandra;

import io.wakeline.protocol.probe.ProbeTable;
import io.wakeline.protocol.probe.SettingsTable;
import io.wakeline.version.WakelineRelease;
import java.util.regex.Pattern;
import org.apache.cassandra.db.marshal.UTF8Type;
import org.apache.cassandra.db.virtual.AbstractVirtualTable;
import org.apache.cassandra.db.virtual.SimpleDataSet;
import org.apache.cassandra.dht.LocalPartitioner;
import org.apache.cassandra.schema.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The virtual table from which {@code cdc plan} learns, before CDC is on, whether a table's frames
 * would contain cell values, and {@code cdc upgrade} the agent's release. It must never show a
 * secret.
 */
final class AgentSettingsTable extends AbstractVirtualTable {
  private final @Nullable Pattern changeTables;

  AgentSettingsTable(@Nullable Pattern changeTables) {
    super(
        TableMetadata.builder(ProbeTable.KEYSPACE, SettingsTable.TABLE)
            .comment("The version of the Wakeline agent, and the settings that affect its frames")
            .kind(TableMetadata.Kind.VIRTUAL)
            .partitioner(new LocalPartitioner(UTF8Type.instance))
            .addPartitionKeyColumn(SettingsTable.NAME_COLUMN, UTF8Type.instance)
            .addRegularColumn(SettingsTable.VALUE_COLUMN, UTF8Type.instance)
            .build());
    this.changeTables = changeTables;
  }

  @Override
  public DataSet data() {
    SimpleDataSet rows = new SimpleDataSet(metadata());
    rows.row(SettingsTable.VERSION).column(SettingsTable.VALUE_COLUMN, WakelineRelease.VERSION);
    return changeTables == null
        ? rows
        : rows.row(SettingsTable.CHANGE_TABLES)
            .column(SettingsTable.VALUE_COLUMN, changeTables.pattern());
  }
}
