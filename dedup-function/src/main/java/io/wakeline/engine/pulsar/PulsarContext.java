package io.wakeline.engine.pulsar;

import io.wakeline.cassandra.spi.SourceDatabase;
import io.wakeline.engine.changestream.ChangeStreamPublisher;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.retry.BackoffPolicy;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.task.TaskScheduler;
import java.time.Clock;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.PulsarClient;

/**
 * The Pulsar clients and other resources that all topic partitions of an engine share.
 *
 * @param wallClock the time of day; delays use the monotonic clock of {@code scheduler}
 * @param commitExecutor writes checkpoints and monitors sends; it is separate from {@code
 *     scheduler}, whose threads may wait for either
 * @param inFlightBytes the bytes that all tasks have sent and Pulsar has not yet confirmed
 * @param handledClockStepCounts for each partition of a log topic, how many backward steps of the
 *     nodes' clocks need no further snapshot
 */
public record PulsarContext(
    PulsarClient client,
    LogConsumerConfig logConsumer,
    EngineConfig config,
    SourceDatabase database,
    Clock wallClock,
    TaskScheduler scheduler,
    Executor commitExecutor,
    AtomicLong inFlightBytes,
    ConcurrentMap<String, Long> handledClockStepCounts,
    DefinitionFollower definitionFollower,
    ChangeStreamPublisher.SharedState changeStreamContext) {

  /**
   * The identity under which the engine consumes log topics.
   *
   * @param client the client for the consumers of log topics only. A broker closes the connection
   *     on which a fenced producer sends. If the consumers used that connection, losing one
   *     partition would reassign all others too, and two instances could fence each other
   *     indefinitely.
   * @param consumerName a name that is stable across restarts of an instance, so that it is
   *     assigned the same partitions
   */
  public record LogConsumerConfig(PulsarClient client, String subscription, String consumerName) {}

  BackoffPolicy getBackoffPolicy() {
    return config.backoffPolicy();
  }
}
