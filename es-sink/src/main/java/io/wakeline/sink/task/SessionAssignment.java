package io.wakeline.sink.task;

import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.SinkTableName;

/**
 * What one session applies.
 *
 * @param definitionRevision the revision of the stored definition that has {@code generation}, or 0
 * @param liveVersion for a standby generation, the last version that the live one has received
 */
record SessionAssignment(
    SinkTableName table,
    String topicPartition,
    AssignedGeneration generation,
    long definitionRevision,
    long liveVersion,
    EngineCheckpointCache engineCheckpoints) {}
