package io.wakeline.admin.client;

import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.ConfigSection;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.cassandra.spi.TableSchema;
import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.signal.ColumnFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Opens readers that select and encode the same columns as a table's engine. */
public final class TableRowReaderFactory {
  private final AdminConfiguration configuration;
  private final CassandraGateway cassandra;
  private final EngineCheckpointReader checkpointReader;

  public TableRowReaderFactory(
      AdminConfiguration configuration,
      CassandraGateway cassandra,
      EngineCheckpointReader checkpointReader) {
    this.configuration = configuration;
    this.cassandra = cassandra;
    this.checkpointReader = checkpointReader;
  }

  public TableRowReader openReader(TablePipeline pipeline) {
    return openReader(pipeline, getEngineConfig(pipeline).format());
  }

  /** Opens a reader that encodes rows in {@code format}, whatever the engine's output format. */
  public TableRowReader openReader(TablePipeline pipeline, OutputFormat format) {
    TableSchema tableSchema = cassandra.loadTableSchema(pipeline.table());
    EventEncoder encoder =
        checkCapturable(
            pipeline,
            () ->
                EventEncoder.of(tableSchema.selectColumns(readPublishedColumns(pipeline)), format));
    RowPositionEncoder positionEncoder =
        checkCapturable(pipeline, () -> new RowPositionEncoder(tableSchema.table()));
    return new TableRowReader(
        format,
        encoder,
        positionEncoder,
        cassandra.openRowSource(tableSchema, encoder.getValueColumns()));
  }

  /**
   * Returns an encoder of the key and the published columns as Avro records, whatever the output
   * format.
   */
  public EventEncoder describePublishedColumns(TablePipeline pipeline) {
    return describeColumns(pipeline, readPublishedColumns(pipeline));
  }

  /** Like {@link #describePublishedColumns}, but with the columns that are not published too. */
  public EventEncoder describeAllColumns(TablePipeline pipeline) {
    return describeColumns(pipeline, Pattern.compile(ColumnFilter.ALL_COLUMNS));
  }

  public Set<String> listColumnNames(TablePipeline pipeline) {
    CqlTable table = cassandra.loadTableSchema(pipeline.table()).table();
    return Stream.of(
            table.partitionKeyColumns(),
            table.clusteringColumns(),
            table.regularColumns(),
            table.staticColumns())
        .flatMap(List::stream)
        .map(CqlColumn::name)
        .collect(Collectors.toSet());
  }

  /**
   * Returns whether the engine of {@code pipeline} has sweeps, once the configured settings apply.
   */
  public boolean willPublishSweeps(TablePipeline pipeline) {
    return configuration
            .getRawValues(ConfigSection.SOURCE)
            .containsKey(EngineSettings.SWEEPS.getName())
        ? configuration.getSourceSettings(null).get(EngineSettings.SWEEPS)
        : pipeline.engines().stream().allMatch(DeployedConnector::publishesSweeps);
  }

  private EventEncoder describeColumns(TablePipeline pipeline, Pattern columns) {
    return checkCapturable(
        pipeline,
        () ->
            EventEncoder.of(
                cassandra.loadTableSchema(pipeline.table()).selectColumns(columns),
                OutputFormat.KEY_VALUE_AVRO));
  }

  private Pattern readPublishedColumns(TablePipeline pipeline) {
    Map<String, String> storedFilters = new HashMap<>(checkpointReader.readColumnFilters(pipeline));
    if (pipeline.definition().revision() > 0) {
      // The checkpoint may have the filter of an earlier revision.
      storedFilters.remove(ColumnFilter.DEFINITION_NAME);
    }
    List<String> filters = new ArrayList<>(storedFilters.values());
    filters.add(getEngineConfig(pipeline).columns().pattern());
    Stream.concat(
            Stream.of(pipeline.definition()),
            pipeline.engines().stream()
                .flatMap(engine -> engine.findDefinition(pipeline.table()).stream()))
        .forEach(stored -> filters.add(stored.definition().getColumnPattern()));
    return ColumnFilter.intersectPatterns(filters);
  }

  private EngineConfig getEngineConfig(TablePipeline pipeline) {
    return EngineConfig.from(configuration.getSourceSettings(pipeline.getEngineSettings()));
  }

  private static <T> T checkCapturable(TablePipeline pipeline, Supplier<T> encoderFactory) {
    try {
      return encoderFactory.get();
    } catch (IllegalArgumentException e) {
      throw new AdminException(
          ErrorKind.FAILED, pipeline.table() + " cannot be captured: " + e.getMessage(), e);
    }
  }
}
