package io.wakeline.runtime.signal;

import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.LogFrame;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Sends signals to the engine: entries on a log topic that request a read of their scopes. Not
 * thread-safe.
 */
public final class SignalProducer implements AutoCloseable {
  private static final int MAX_FRAME_BYTES = TopicNames.CHUNK_BYTES / 2;

  private final PulsarClient client;
  private final List<String> partitionTopics;
  private final Map<Integer, Producer<byte[]>> producers = new HashMap<>();

  public SignalProducer(PulsarClient client, String logTopic) {
    this.client = client;
    this.partitionTopics =
        TopicLookup.fetchPartitions(client, logTopic, /* autoCreate= */ true).join();
  }

  /** Returns the number of partitions of the log topic; 1 for a non-partitioned topic. */
  public int getPartitionCount() {
    return partitionTopics.size();
  }

  /**
   * Sends {@code entries} to {@code topicPartition}. The future completes with the message id of
   * each frame when Pulsar has stored all frames. An entry with a partition key must be sent to the
   * topic partition that {@code TokenRangePartitioner} returns for its token.
   */
  public CompletableFuture<List<MessageId>> sendEntries(
      int topicPartition, List<MutationEntry> entries) throws PulsarClientException {
    Producer<byte[]> producer = getOrCreateProducer(topicPartition);
    List<CompletableFuture<MessageId>> sendFutures = new ArrayList<>();
    for (byte[] frame : encodeFrames(partitionTopics.size(), entries)) {
      sendFutures.add(producer.sendAsync(frame));
    }
    return CompletableFuture.allOf(sendFutures.toArray(CompletableFuture<?>[]::new))
        .thenApply(unused -> sendFutures.stream().map(CompletableFuture::join).toList());
  }

  /** Sends {@code filter} to every topic partition, and blocks until Pulsar has stored it. */
  public void sendColumnFilter(ColumnFilter filter) throws PulsarClientException {
    byte[] emptyFrame = FrameCodec.encode(new LogFrame(partitionTopics.size(), null, List.of()));
    for (int topicPartition = 0; topicPartition < partitionTopics.size(); topicPartition++) {
      getOrCreateProducer(topicPartition)
          .newMessage()
          .properties(filter.toProperties())
          .value(emptyFrame)
          .send();
    }
  }

  private Producer<byte[]> getOrCreateProducer(int topicPartition) throws PulsarClientException {
    Producer<byte[]> producer = producers.get(topicPartition);
    if (producer == null) {
      producer =
          client
              .newProducer()
              .topic(partitionTopics.get(topicPartition))
              .enableBatching(false)
              .compressionType(CompressionType.LZ4)
              .create();
      producers.put(topicPartition, producer);
    }
    return producer;
  }

  /**
   * Encodes {@code entries}, in order, as frames that are small enough to send without chunking. A
   * consumer can lose a chunked message, and these frames have no sequence numbers that would
   * reveal the loss.
   */
  public static List<byte[]> encodeFrames(int partitionCount, List<MutationEntry> entries) {
    int entryCount = entries.size();
    if (entryCount == 0) {
      return List.of();
    }
    if (entryCount <= LogFrame.MAX_ENTRIES) {
      byte[] frame = FrameCodec.encode(new LogFrame(partitionCount, null, entries));
      if (entryCount == 1 || frame.length <= MAX_FRAME_BYTES) {
        return List.of(frame);
      }
    }
    List<byte[]> frames =
        new ArrayList<>(encodeFrames(partitionCount, entries.subList(0, entryCount / 2)));
    frames.addAll(encodeFrames(partitionCount, entries.subList(entryCount / 2, entryCount)));
    return frames;
  }

  @Override
  public void close() throws PulsarClientException {
    for (Producer<byte[]> producer : producers.values()) {
      producer.close();
    }
  }
}
