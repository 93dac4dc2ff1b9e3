package io.wakeline.sink.task;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.sink.spi.MalformedEventException;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.sink.spi.SinkTarget;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Determines the table that the events of a topic partition belong to, before any index is
 * accessed.
 *
 * <p>Any producer can publish to a data topic while no engine holds it. Such a foreign message must
 * not stop the topic partition, create an index, or determine where the rows of a table are
 * written. The table that the engine names therefore takes precedence, and the schemas of other
 * messages are trusted only on a topic that no engine has processed.
 */
final class SinkRecordRouter {
  private final SinkTarget target;
  private final String topicPartition;
  private final EngineCheckpointCache engineCheckpoints;

  /** The table in the schema of the engine's most recent row events. */
  private @Nullable SinkTableName lastEngineTable;

  /**
   * The destination of an event.
   *
   * @param table null if the event has a decode error and no table is known for the topic yet
   * @param event the event, with any decode error that routing found
   */
  record RoutedEvent(@Nullable SinkTableName table, SinkRecord event) {}

  SinkRecordRouter(
      SinkTarget target, String topicPartition, EngineCheckpointCache engineCheckpoints) {
    this.target = target;
    this.topicPartition = topicPartition;
    this.engineCheckpoints = engineCheckpoints;
  }

  /** Returns {@code event}, with a decode error if the engine cannot have assigned its version. */
  SinkRecord verifyVersion(SinkRecord event) throws IOException {
    try {
      return engineCheckpoints.exceedsMaxReservedVersion(event.getVersion())
          ? event.toForeignRecord(
              "The message's property version="
                  + event.getVersion()
                  + " is above every version that the engine has assigned.")
          : event;
    } catch (MalformedEventException e) {
      return event.toForeignRecord(String.valueOf(e.getMessage()));
    }
  }

  /** Routes {@code event}. {@code currentTable} is the table that the task is writing, or null. */
  RoutedEvent routeEvent(SinkRecord event, @Nullable SinkTableName currentTable)
      throws IOException {
    SinkCheckpoint sinkCheckpoint =
        currentTable == null
            ? target.getCheckpointStore(0).openEntry(topicPartition).getCheckpoint()
            : null;
    SinkTableName capturedTable = resolveCapturedTable(sinkCheckpoint);
    SinkTableName knownTable =
        currentTable != null
            ? currentTable
            : capturedTable != null ? capturedTable : getTableName(sinkCheckpoint);
    SinkTableName schemaTable = event.schema().getTableName();
    // Only the engine checkpoint takes precedence over the schema of a message that has a version.
    boolean schemaIsTrusted = event.isFromEngine() && engineCheckpoints.getLatest() == null;
    if (capturedTable != null
        && !schemaIsTrusted
        && event.needsSchema()
        && event.decodeError() == null
        && !capturedTable.equals(schemaTable)) {
      return new RoutedEvent(
          knownTable,
          event.toForeignRecord(
              "The message has no schema of " + capturedTable + ", whose data topic this is."));
    }
    String decodeError = event.needsSchema() ? findDecodeError(event, knownTable == null) : null;
    if (decodeError != null) {
      return new RoutedEvent(knownTable, event.withDecodeError(decodeError));
    }
    if (schemaTable != null && event.isFromEngine() && event.needsSchema()) {
      lastEngineTable = schemaTable;
      return new RoutedEvent(schemaTable, event);
    }
    if (capturedTable != null) {
      return new RoutedEvent(capturedTable, event);
    }
    boolean useSchemaTable =
        schemaTable != null
            && (currentTable == null
                || (currentTable.keyspace().isEmpty() && !schemaTable.keyspace().isEmpty()));
    SinkTableName table = useSchemaTable ? schemaTable : knownTable;
    return new RoutedEvent(
        table != null ? table : new SinkTableName("", TopicNames.getLocalName(topicPartition)),
        event);
  }

  /**
   * Returns the table that the engine publishes to the topic, or null if no engine is known to have
   * processed the topic.
   */
  private @Nullable SinkTableName resolveCapturedTable(@Nullable SinkCheckpoint sinkCheckpoint)
      throws IOException {
    if (lastEngineTable == null && sinkCheckpoint != null && sinkCheckpoint.lastVersion() > 0) {
      lastEngineTable = getTableName(sinkCheckpoint);
    }
    EngineCheckpoint engineCheckpoint = engineCheckpoints.getLatest();
    return engineCheckpoint == null
        ? lastEngineTable
        : new SinkTableName(engineCheckpoint.keyspace(), engineCheckpoint.table());
  }

  private static @Nullable SinkTableName getTableName(@Nullable SinkCheckpoint sinkCheckpoint) {
    return sinkCheckpoint == null
        ? null
        : new SinkTableName(sinkCheckpoint.keyspace(), sinkCheckpoint.table());
  }

  private @Nullable String findDecodeError(SinkRecord event, boolean isFirstMessage) {
    if (event.decodeError() != null) {
      return event.decodeError();
    }
    return target.findDecodeError(event, isFirstMessage && !event.isFromEngine());
  }
}
