package io.wakeline.sink.pulsar;

import io.wakeline.runtime.follower.DataTopicConsumer;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.sink.spi.EventConsumer;
import io.wakeline.sink.spi.SinkRecord;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/** Converts the messages of a {@link DataTopicConsumer} to sink records. */
final class PulsarEventConsumer implements EventConsumer {
  private final DataTopicConsumer consumer;
  private final SinkRecordReader recordReader = new SinkRecordReader();

  private record PulsarAckHandle(DataTopicConsumer consumer, MessageId messageId)
      implements AckHandle {
    @Override
    public String getMessagePosition() {
      return MessagePosition.of(messageId).toString();
    }

    @Override
    public String getUniqueId() {
      return messageId.toString();
    }

    @Override
    public boolean isAcknowledged() {
      return consumer.isAcknowledged(messageId);
    }

    @Override
    public void acknowledge() {
      consumer.acknowledge(messageId);
    }
  }

  PulsarEventConsumer(DataTopicConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public @Nullable SinkRecord poll() throws IOException {
    Message<?> message = consumer.poll();
    return message == null
        ? null
        : recordReader.readRecord(message, new PulsarAckHandle(consumer, message.getMessageId()));
  }

  @Override
  public CompletableFuture<?> whenReadable() {
    return consumer.whenReadable();
  }

  @Override
  public boolean hasBacklog() {
    return consumer.hasBacklog();
  }

  @Override
  public boolean isOwner() {
    return consumer.isOwner();
  }

  @Override
  public void close() {
    consumer.close();
  }
}
