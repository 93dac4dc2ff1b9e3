package io.wakeline.engine.pulsar;

import io.wakeline.runtime.pulsar.PulsarCalls;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.jspecify.annotations.Nullable;

/**
 * Polls a consumer without blocking, and runs {@code wakeUp} when a message arrives after an empty
 * poll.
 */
final class MessagePoller {
  private final Consumer<byte[]> consumer;
  private final Runnable wakeUp;
  private @Nullable CompletableFuture<Message<byte[]>> pendingReceive;

  MessagePoller(Consumer<byte[]> consumer, Runnable wakeUp) {
    this.consumer = consumer;
    this.wakeUp = wakeUp;
  }

  @Nullable Message<byte[]> poll() {
    if (pendingReceive != null) {
      if (!pendingReceive.isDone()) {
        return null;
      }
      CompletableFuture<Message<byte[]>> completedReceive = pendingReceive;
      pendingReceive = null;
      return completedReceive.join();
    }
    Message<byte[]> message =
        PulsarCalls.callUnchecked(() -> consumer.receive(0, TimeUnit.MILLISECONDS));
    if (message == null) {
      pendingReceive = consumer.receiveAsync();
      PulsarCalls.ignoreResult(pendingReceive.whenComplete((next, failure) -> wakeUp.run()));
    }
    return message;
  }
}
