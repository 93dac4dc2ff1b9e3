package io.wakeline.admin.client;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.common.policies.data.Policies;
import org.apache.pulsar.common.policies.data.PublisherStats;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.apache.pulsar.common.policies.data.SubscriptionStats;
import org.apache.pulsar.common.policies.data.TopicStats;

/**
 * Reads topics and resets subscription cursors. Opening a reader creates its topic, so every read
 * first checks through the admin API that there is a message to read.
 */
public final class TopicAdmin {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(10);

  private final PulsarGateway pulsar;
  private final TopicMetadataSource metadata;
  private final TopicReadCache<byte[]> lastPayloads;
  private final TopicReadCache<Instant> oldestPublishTimes;

  public TopicAdmin(PulsarGateway pulsar) {
    this(pulsar, new TopicMetadataSource(pulsar), new TopicReadCache<>(), new TopicReadCache<>());
  }

  private TopicAdmin(
      PulsarGateway pulsar,
      TopicMetadataSource metadata,
      TopicReadCache<byte[]> lastPayloads,
      TopicReadCache<Instant> oldestPublishTimes) {
    this.pulsar = pulsar;
    this.metadata = metadata;
    this.lastPayloads = lastPayloads;
    this.oldestPublishTimes = oldestPublishTimes;
  }

  /**
   * Returns a view that queries each topic's statistics at most once, for one status poll. {@code
   * listsNamespaces} saves queries if the poll reads many topics.
   */
  public TopicAdmin createSnapshotView(boolean listsNamespaces) {
    return new TopicAdmin(
        pulsar,
        new MemoizedTopicMetadata(pulsar, listsNamespaces),
        lastPayloads,
        oldestPublishTimes);
  }

  /** Returns the topics of {@code namespace}. A partitioned topic is listed once. */
  public List<String> listTopics(String namespace) {
    return pulsar.queryAdmin(admin -> admin.topics().getList(namespace)).orElse(List.of()).stream()
        .map(TopicNames::getBaseTopic)
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns the retention of {@code namespace}, or else the retention that it inherits from the
   * brokers. Without superuser rights, the inherited value is visible only on a topic.
   */
  public Optional<RetentionPolicies> findRetention(String namespace, Policies policies) {
    if (policies.retention_policies != null) {
      return Optional.of(policies.retention_policies);
    }
    return listTopics(namespace).stream()
        .filter(topic -> topic.startsWith("persistent://"))
        .findFirst()
        .flatMap(
            topic -> pulsar.queryAdmin(admin -> admin.topicPolicies().getRetention(topic, true)))
        .filter(inherited -> inherited.getRetentionTimeInMinutes() != 0);
  }

  /**
   * Returns the partitions of {@code topic} in order, the topic itself if it is not partitioned, or
   * an empty list if it does not exist.
   */
  public List<String> listPartitions(String topic) {
    int partitionCount = getPartitionCount(topic);
    if (partitionCount == 0) {
      return metadata.isExistingPartition(topic) ? List.of(topic) : List.of();
    }
    return IntStream.range(0, partitionCount).mapToObj(i -> topic + "-partition-" + i).toList();
  }

  /**
   * Returns the partition count of {@code topic}, or 0 if it is not partitioned or does not exist.
   */
  public int getPartitionCount(String topic) {
    return metadata.getPartitionCount(topic);
  }

  public Optional<TopicStats> getTopicStats(String topicPartition) {
    return metadata.getStats(topicPartition);
  }

  public Optional<SubscriptionStats> getSubscriptionStats(String topicPartition, String name) {
    return getTopicStats(topicPartition).map(stats -> stats.getSubscriptions().get(name));
  }

  public boolean hasConsumer(String topicPartition, String subscription) {
    return getSubscriptionStats(topicPartition, subscription)
        .filter(s -> !s.getConsumers().isEmpty())
        .isPresent();
  }

  /**
   * Returns whether a producer is connected to {@code topic}; false if the role lacks permission to
   * read its statistics.
   */
  public boolean hasProducer(String topic) {
    return Stream.of(topic, topic + "-partition-0")
        .flatMap(
            topicPartition ->
                pulsar
                    .queryAdminIfPermitted(admin -> admin.topics().getStats(topicPartition))
                    .stream())
        .anyMatch(stats -> !stats.getPublishers().isEmpty());
  }

  /** Returns a description of each producer and consumer of {@code topic} or of its partitions. */
  public List<String> describeClients(String topic) {
    List<String> clients = new ArrayList<>();
    for (String topicPartition : listPartitions(topic)) {
      for (TopicStats stats : getTopicStats(topicPartition).stream().toList()) {
        for (PublisherStats producer : stats.getPublishers()) {
          clients.add("a producer at " + producer.getAddress() + " on " + topicPartition);
        }
        stats
            .getSubscriptions()
            .forEach(
                (name, subscription) -> {
                  if (!subscription.getConsumers().isEmpty()) {
                    clients.add("the subscription " + name + " on " + topicPartition);
                  }
                });
      }
    }
    return clients;
  }

  /** Resets {@code subscription} so that the entry at {@code nextPosition} is delivered next. */
  public void resetCursor(
      String topicPartition, String subscription, MessagePosition nextPosition) {
    pulsar.applyUpdate(
        admin ->
            admin.topics().resetCursor(topicPartition, subscription, nextPosition.toMessageId()));
  }

  /** Returns the IDs of the retained ledgers, oldest first. Pulsar deletes only whole ledgers. */
  public List<Long> listLedgerIds(String topicPartition) {
    return metadata.getInternalStats(topicPartition).stream()
        .flatMap(stats -> stats.ledgers.stream())
        .map(ledger -> ledger.ledgerId)
        .toList();
  }

  /** Returns the position up to which {@code subscription} has acknowledged every entry. */
  public Optional<MessagePosition> getAcknowledgedPosition(
      String topicPartition, String subscription) {
    return metadata
        .getInternalStats(topicPartition)
        // Pulsar lists cursors under their URL-encoded names.
        .flatMap(
            stats ->
                stats.cursors.entrySet().stream()
                    .filter(
                        cursor ->
                            URLDecoder.decode(cursor.getKey(), StandardCharsets.UTF_8)
                                .equals(subscription))
                    .findFirst())
        .map(cursor -> MessagePosition.parse(cursor.getValue().markDeletePosition));
  }

  /**
   * Returns the position of the compactor's cursor if it has passed entries without a compaction.
   * Such a skip erases the cursor's reference to the compacted ledger.
   */
  public Optional<MessagePosition> findSkippedCompactionPosition(String topicPartition) {
    return metadata
        .getInternalStats(topicPartition)
        .map(stats -> stats.cursors.get(TopicNames.COMPACTION_SUBSCRIPTION))
        .filter(
            cursor ->
                cursor.properties == null || !cursor.properties.containsKey("CompactedTopicLedger"))
        .map(cursor -> MessagePosition.parse(cursor.markDeletePosition))
        .filter(position -> position.entryId() >= 0);
  }

  /** Acknowledges every message of {@code subscription}. */
  public void clearBacklog(String topicPartition, String subscription) {
    pulsar.applyUpdate(admin -> admin.topics().skipAllMessages(topicPartition, subscription));
  }

  /**
   * Returns the position of the newest entry, or empty if {@code topicPartition} has no entries.
   */
  public Optional<MessagePosition> getLastPosition(String topicPartition) {
    return metadata
        .getInternalStats(topicPartition)
        .filter(stats -> stats.numberOfEntries > 0)
        .map(stats -> MessagePosition.parse(stats.lastConfirmedEntry))
        .filter(position -> position.entryId() >= 0);
  }

  /**
   * Returns the position of the first entry published at or after {@code time}. That entry may not
   * exist yet.
   */
  public Optional<MessagePosition> findFirstPositionSince(String topicPartition, Instant time) {
    return pulsar
        .queryAdmin(
            admin ->
                admin.topics().getMessageIdByTimestamp(topicPartition, time.toEpochMilli() - 1))
        .map(MessagePosition::of);
  }

  /**
   * Returns the payload of the last message of {@code stateTopic}, or of its first partition. The
   * messages must not be batched, and the caller must not modify the array.
   */
  public Optional<byte[]> readLastPayload(String stateTopic) {
    return listPartitions(stateTopic).stream()
        .findFirst()
        .flatMap(
            partition ->
                getLastPosition(partition)
                    .flatMap(
                        position ->
                            lastPayloads.getValue(
                                partition, position, () -> readPayload(partition, position))));
  }

  /** Returns the result of {@link #readLastPayload}, as {@code decoder} decodes it. */
  <T> Optional<T> readLastState(String stateTopic, Function<byte[], T> decoder) {
    try {
      return readLastPayload(stateTopic).map(decoder);
    } catch (UncheckedIOException e) {
      // A later release may have written the state.
      throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
    }
  }

  private Optional<byte[]> readPayload(String topicPartition, MessagePosition position) {
    List<byte[]> payloads = new ArrayList<>();
    readMessages(topicPartition, position, position, message -> payloads.add(message.getData()));
    return Optional.ofNullable(payloads.get(payloads.size() - 1));
  }

  /** Returns the publish time of {@link #readOldestMessage}. */
  public Optional<Instant> readOldestPublishTime(String topicPartition) {
    return getLastPosition(topicPartition)
        .flatMap(lastPosition -> listLedgerIds(topicPartition).stream().findFirst())
        .flatMap(
            ledgerId ->
                oldestPublishTimes.getValue(
                    topicPartition,
                    ledgerId,
                    () ->
                        readOldestMessage(topicPartition)
                            .map(message -> Instant.ofEpochMilli(message.getPublishTime()))));
  }

  /** Returns the oldest message that Pulsar retains on {@code topicPartition}. */
  public Optional<Message<byte[]>> readOldestMessage(String topicPartition) {
    return getLastPosition(topicPartition)
        .flatMap(
            lastPosition ->
                pulsar.callWithClient(
                    client -> {
                      try (Reader<byte[]> reader =
                          client
                              .newReader()
                              .topic(topicPartition)
                              .startMessageId(MessageId.earliest)
                              .receiverQueueSize(1)
                              .create()) {
                        return Optional.ofNullable(
                            reader.readNext((int) READ_TIMEOUT.toSeconds(), TimeUnit.SECONDS));
                      }
                    }));
  }

  /**
   * Passes the messages from {@code firstPosition} to {@code lastPosition}, both inclusive, to
   * {@code visitor}. The messages must not be batched.
   */
  public void readMessages(
      String topicPartition,
      MessagePosition firstPosition,
      MessagePosition lastPosition,
      Consumer<Message<byte[]>> visitor) {
    pulsar.callWithClient(
        client -> {
          try (Reader<byte[]> reader =
              client
                  .newReader()
                  .topic(topicPartition)
                  .startMessageId(firstPosition.toMessageId())
                  .startMessageIdInclusive()
                  .receiverQueueSize(100)
                  .create()) {
            Message<byte[]> message;
            do {
              message = readNextMessage(reader);
              visitor.accept(message);
            } while (MessagePosition.of(message.getMessageId()).compareTo(lastPosition) < 0);
            return true;
          }
        });
  }

  /** Reads a message that is known to exist, and throws if {@code reader} times out. */
  public static <T> Message<T> readNextMessage(Reader<T> reader) throws IOException {
    Message<T> message = reader.readNext((int) READ_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    if (message == null) {
      throw new IOException(
          reader.getTopic()
              + " did not deliver a message within "
              + READ_TIMEOUT.toSeconds()
              + " s");
    }
    return message;
  }
}
