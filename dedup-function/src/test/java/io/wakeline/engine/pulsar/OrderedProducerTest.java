package io.wakeline.engine.pulsar;

import static io.wakeline.engine.pulsar.FakePulsarClient.createStub;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.OrderedProducer;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.TaskScheduler;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.junit.jupiter.api.Test;

class OrderedProducerTest {
  private final CompletableFuture<Object> sendFuture = new CompletableFuture<>();
  private final InFlightSends inFlightSends = new InFlightSends(new AtomicLong(), () -> {});

  /**
   * A query batch flushes only at its end, and must detect backpressure from Pulsar before then.
   */
  @Test
  void unconfirmedMessagesCauseBackpressureWithoutAFlush() {
    OrderedProducer<Object> producer = openProducer();
    for (int i = 0; i < 2000; i++) {
      producer.sendMessage(10_000, message -> {});
    }
    assertThat(inFlightSends.isBackpressured()).isTrue();

    sendFuture.complete(null);
    assertThat(inFlightSends.isBackpressured()).isFalse();
  }

  @SuppressWarnings({
    "unchecked",
    "FutureReturnValueIgnored"
  }) // The stubs return futures to their callers.
  private OrderedProducer<Object> openProducer() {
    Object message = createStub(TypedMessageBuilder.class, Map.of("sendAsync", a -> sendFuture));
    Object pulsarProducer =
        createStub(
            Producer.class,
            Map.of(
                "newMessage",
                a -> message,
                "flushAsync",
                a -> sendFuture,
                "isConnected",
                a -> true));
    TaskScheduler scheduler =
        new TaskScheduler(null, null, null, MonotonicClock.createSystemClock(), null);
    PulsarContext context =
        new PulsarContext(
            null, null, null, null, null, scheduler, Runnable::run, null, null, null, null);
    OrderedProducer<Object> producer =
        new PulsarTopicPartition(context, null, 0, 1, "log")
            .createOrderedProducer(inFlightSends, () -> {});
    producer.openTopic(
        "data", createStub(ProducerBuilder.class, Map.of("create", a -> pulsarProducer)));
    return producer;
  }
}
