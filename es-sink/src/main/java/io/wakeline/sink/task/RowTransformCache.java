package io.wakeline.sink.task;

import io.wakeline.event.SchemaProperties;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.InvalidDefinitionException;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.runtime.signal.ColumnFilter;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.RowTransform;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.sink.spi.SinkTarget;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The row transforms of one session, by schema version.
 *
 * <p>A definition may not fit a schema version that the table no longer has: an event in the
 * backlog can predate a column that the definition reads. Such an event would block the table
 * permanently, so it is skipped and a snapshot replaces it. Only an event that certainly has the
 * table's present schema stops the table.
 */
final class RowTransformCache {
  private final SinkTarget target;
  private final IndexGeneration generation;

  /** The table's entry in the sink's own {@code tables}, if it excludes columns. */
  private final TableDefinitions.@Nullable TableEntry columnRestriction;

  private final EngineCheckpointCache engineCheckpoints;
  private final SinkWatermarkTracker watermarkTracker;
  private final IdentityHashMap<DataTopicSchema, RowTransform> transforms = new IdentityHashMap<>();

  /**
   * For each schema that does not fit, the publish time up to which a snapshot replaces its events.
   */
  private final IdentityHashMap<DataTopicSchema, Long> replacedUpToEpochMillis =
      new IdentityHashMap<>();

  private RowTransformCache(
      SinkTarget target,
      IndexGeneration generation,
      TableDefinitions.@Nullable TableEntry columnRestriction,
      EngineCheckpointCache engineCheckpoints,
      SinkWatermarkTracker watermarkTracker) {
    this.columnRestriction = columnRestriction;
    this.target = target;
    this.generation = generation;
    this.engineCheckpoints = engineCheckpoints;
    this.watermarkTracker = watermarkTracker;
  }

  /** Returns null if the events of {@code assignment} need neither a transform nor a check. */
  static @Nullable RowTransformCache createIfNeeded(
      SinkTaskContext context,
      SessionAssignment assignment,
      SinkWatermarkTracker watermarkTracker) {
    IndexGeneration generation = assignment.generation().generation();
    TableDefinitions.TableEntry columnRestriction =
        context
            .settings()
            .tables()
            .findEntry(assignment.table().keyspace(), assignment.table().table())
            .filter(
                entry -> !entry.definition().getColumnPattern().equals(ColumnFilter.ALL_COLUMNS))
            .orElse(null);
    return columnRestriction == null && !generation.index().shapesDocuments()
        ? null
        : new RowTransformCache(
            context.target(),
            generation,
            columnRestriction,
            assignment.engineCheckpoints(),
            watermarkTracker);
  }

  /**
   * Returns the transform of the row event {@code event}, or null if a snapshot replaces the event.
   *
   * @throws InvalidDefinitionException if the definition does not fit the table's present schema
   */
  @Nullable RowTransform findTransform(SinkRecord event) throws IOException {
    DataTopicSchema schema = event.schema();
    RowTransform transform = transforms.get(schema);
    if (transform != null
        || event.publishEpochMillis() <= replacedUpToEpochMillis.getOrDefault(schema, -1L)) {
      return transform;
    }
    try {
      requireNoExcludedColumn(schema);
      transform = target.compileTransform(schema, generation);
      transforms.put(schema, transform);
      return transform;
    } catch (InvalidDefinitionException e) {
      long schemaObservedAtEpochMillis = engineCheckpoints.getSchemaObservedAtEpochMillis();
      if (event.publishEpochMillis() > schemaObservedAtEpochMillis) {
        throw e;
      }
      replacedUpToEpochMillis.put(schema, schemaObservedAtEpochMillis);
      watermarkTracker.requireSnapshot(
          "events have a schema that does not fit the table's definition");
      return null;
    }
  }

  /** Only the engine excludes columns, so an exclusion in the sink alone would have no effect. */
  private void requireNoExcludedColumn(DataTopicSchema schema) {
    if (columnRestriction == null || schema.value() == null) {
      return;
    }
    Pattern publishedColumns = Pattern.compile(columnRestriction.definition().getColumnPattern());
    for (Schema.Field field : schema.value().getFields()) {
      String name = SchemaProperties.cqlName(field);
      boolean isKey = schema.key() != null && schema.key().getField(field.name()) != null;
      if (!isKey && !publishedColumns.matcher(name).matches()) {
        throw new InvalidDefinitionException(
            List.of(
                columnRestriction
                    .sourceLines()
                    .createError(
                        List.of(),
                        "The sink's tables setting excludes the column %s, but the data topic has it. Exclude it in the source too, or use drop."
                            .formatted(name))));
      }
    }
  }
}
