package io.wakeline.sink.spi;

import io.wakeline.runtime.deadletter.DeadLetter;
import io.wakeline.runtime.deadletter.DeadLetterTracker.DeadLetterState;
import io.wakeline.runtime.follower.EngineClient;
import java.io.IOException;

/**
 * The Pulsar operations that a sink task uses. Each method blocks until its operation completes.
 */
public interface BrokerClient extends EngineClient {
  String getSubscriptionName();

  /**
   * Opens a consumer of {@code topicPartition}. The consumer calls {@code onReadable} whenever the
   * future of {@link EventConsumer#whenReadable} completes.
   */
  EventConsumer subscribe(String topicPartition, Runnable onReadable) throws IOException;

  DeadLetterSender openDeadLetterSender(String dataTopic) throws IOException;

  DeadLetterState readDeadLetterState(String dataTopic, String messageId) throws IOException;

  /** Sends messages to the dead-letter topic of one table. */
  interface DeadLetterSender extends AutoCloseable {
    /** Returns the message id of the stored dead letter, for {@link #readDeadLetterState}. */
    String send(DeadLetter letter, byte[] payload) throws IOException;

    @Override
    void close();
  }
}
