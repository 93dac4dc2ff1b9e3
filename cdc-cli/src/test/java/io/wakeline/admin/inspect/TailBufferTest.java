package io.wakeline.admin.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.Test;

class TailBufferTest {
  private final AtomicLong nowMillis = new AtomicLong();
  private final TailBuffer buffer = new TailBuffer(nowMillis::get);

  @Test
  void retainsTheNewestMessagesWithinBothLimits() {
    IntStream.rangeClosed(1, 150).forEach(size -> buffer.onMessage(createMessage(size)));
    assertThat(buffer.readContents().messages())
        .extracting(Message::size)
        .hasSize(TailBuffer.MAX_MESSAGE_COUNT)
        .startsWith(150)
        .endsWith(51);

    buffer.onMessage(createMessage((int) TailBuffer.MAX_BYTES + 1));

    assertThat(buffer.readContents().messages()).hasSize(1);
    assertThat(buffer.readContents().receivedCount()).isEqualTo(151);
  }

  @Test
  void closesOnlyWhenNobodyReads() {
    nowMillis.addAndGet(TailBuffer.IDLE_TIMEOUT.toMillis());
    buffer.readContents();
    nowMillis.addAndGet(TailBuffer.IDLE_TIMEOUT.toMillis());
    assertThat(buffer.isClosed()).isFalse();
    nowMillis.incrementAndGet();
    assertThat(buffer.isClosed()).isTrue();
  }

  @Test
  void reportsItsTailersFailureAndThenCloses() {
    buffer.recordFailure(new AdminException(ErrorKind.UNREACHABLE, "Pulsar failed"));
    assertThat(buffer.isClosed()).isFalse();
    assertThatThrownBy(buffer::readContents).hasMessage("Pulsar failed");
    assertThat(buffer.isClosed()).isTrue();
  }

  private static Message<byte[]> createMessage(int size) {
    return MessageImpl.create(
        new MessageMetadata(), ByteBuffer.allocate(size), Schema.BYTES, "topic");
  }
}
