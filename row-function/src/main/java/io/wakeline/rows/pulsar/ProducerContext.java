package io.wakeline.rows.pulsar;

import io.wakeline.runtime.task.MonotonicClock;
import java.util.concurrent.Executor;
import org.apache.pulsar.client.api.PulsarClient;

/**
 * What the producers of all topic partitions share.
 *
 * @param client a client that consumes no data topic. A broker closes the connection on which a
 *     fenced producer sends, which must not reassign the other topic partitions.
 */
public record ProducerContext(
    PulsarClient client,
    TopicProvisioner provisioner,
    Executor connectionCheckExecutor,
    MonotonicClock clock) {}
