package io.wakeline.admin.events;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.SignalSender;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.deadletter.DeadLetter;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.topic.TopicNames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededError;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededException;
import org.apache.pulsar.common.policies.data.SubscriptionStats;
import org.jspecify.annotations.Nullable;

/**
 * Lists and retries a table's open dead letters, which are the backlog of the retention
 * subscription on its dead-letter topic.
 */
public final class DeadLetterAdmin {
  /**
   * One item that a stage sent to the dead-letter topic. The payload is omitted because it may be
   * row data.
   */
  public record DeadLetterSummary(
      @JsonProperty("time") Instant time,
      @JsonProperty("stage") String stage,
      @JsonProperty("key") @Nullable String key,
      @JsonProperty("reason") String reason,
      @JsonProperty("position") @Nullable String position,
      @JsonProperty("subscription") @Nullable String subscription) {}

  /**
   * The messages of {@code topicPartition} after {@code afterPosition}, up to and including {@code
   * lastPosition}.
   */
  public record MessageRange(
      String topicPartition, MessagePosition afterPosition, MessagePosition lastPosition) {}

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final SignalSender signalSender;

  public DeadLetterAdmin(PulsarGateway pulsar, TopicAdmin topicAdmin, SignalSender signalSender) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.signalSender = signalSender;
  }

  public long countDeadLetters(TablePipeline pipeline) {
    return listTopicPartitions(pipeline).stream()
        .flatMap(
            topicPartition ->
                topicAdmin
                    .getSubscriptionStats(topicPartition, TopicNames.RETENTION_SUBSCRIPTION)
                    .stream())
        .mapToLong(SubscriptionStats::getMsgBacklog)
        .sum();
  }

  /**
   * Returns the number of open dead letters, keyed by the subscription of the sink that wrote them.
   */
  public Map<String, Long> countBySink(TablePipeline pipeline) {
    Map<String, Long> counts = new HashMap<>();
    visitDeadLetters(
        pipeline,
        deadLetter -> {
          if (deadLetter.subscription() != null) {
            counts.merge(deadLetter.subscription(), 1L, Long::sum);
          }
        });
    return counts;
  }

  /**
   * Returns the number of open dead letters, excluding those that the table's other sinks wrote.
   */
  public long countForSelectedSink(TablePipeline pipeline) {
    long deadLetterCount = countDeadLetters(pipeline);
    List<TablePipeline> sinkPipelines = pipeline.splitBySink();
    if (deadLetterCount > 0 && sinkPipelines.size() > 1) {
      Map<String, Long> counts = countBySink(pipeline);
      for (TablePipeline other : sinkPipelines.subList(1, sinkPipelines.size())) {
        deadLetterCount -= counts.getOrDefault(other.sinks().get(0).subscription(), 0L);
      }
    }
    return deadLetterCount;
  }

  /**
   * Throws if the index, which has reached {@code watermark}, lacks the rows of open dead letters.
   */
  public void requireNoDeadLetters(TablePipeline pipeline, Instant watermark) {
    long deadLetterCount = countForSelectedSink(pipeline);
    if (deadLetterCount > 0) {
      throw new AdminException(
          ErrorKind.FAILED,
          "%s has caught up to %s, but for %s. See: ./cdc dead-letters %1$s"
              .formatted(
                  pipeline.table(),
                  watermark,
                  UnitFormat.formatCount(deadLetterCount, "dead letter")));
    }
  }

  /**
   * Passes each open dead letter to {@code visitor}, and returns their range on each topic
   * partition. The topic is partitioned only if the broker partitions every new topic.
   */
  public List<MessageRange> visitDeadLetters(
      TablePipeline pipeline, Consumer<DeadLetterSummary> visitor) {
    List<MessageRange> ranges = new ArrayList<>();
    for (String topicPartition : listTopicPartitions(pipeline)) {
      Optional<MessagePosition> acknowledgedPosition =
          topicAdmin.getAcknowledgedPosition(topicPartition, TopicNames.RETENTION_SUBSCRIPTION);
      Optional<MessagePosition> lastPosition = topicAdmin.getLastPosition(topicPartition);
      if (acknowledgedPosition.isPresent()
          && lastPosition.isPresent()
          && lastPosition.get().compareTo(acknowledgedPosition.get()) > 0) {
        topicAdmin.readMessages(
            topicPartition,
            acknowledgedPosition.get().next(),
            lastPosition.get(),
            message -> {
              if (!DeadLetter.isReceipt(message)) {
                visitor.accept(toSummary(message));
              }
            });
        ranges.add(
            new MessageRange(topicPartition, acknowledgedPosition.get(), lastPosition.get()));
      }
    }
    return ranges;
  }

  /** Returns the oldest {@code maxCount} open dead letters, and reads no further. */
  public List<DeadLetterSummary> listDeadLetters(TablePipeline pipeline, int maxCount) {
    List<DeadLetterSummary> deadLetters = new ArrayList<>();
    try {
      visitDeadLetters(
          pipeline,
          deadLetter -> {
            deadLetters.add(deadLetter);
            if (deadLetters.size() >= maxCount) {
              throw new LimitReachedException();
            }
          });
    } catch (LimitReachedException e) {
      // The list is complete.
    }
    return deadLetters;
  }

  /** Ends a visit of dead letters early. */
  private static final class LimitReachedException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /**
   * Signals the engine to reselect the rows of the open dead letters, and only then acknowledges
   * those dead letters. A row that is rejected again produces a new dead letter.
   */
  public void retryDeadLetters(TablePipeline pipeline, Consumer<DeadLetterSummary> visitor) {
    ResyncSignal signal = new ResyncSignal("retry of dead letters");
    List<MessageRange> ranges =
        visitDeadLetters(
            pipeline,
            deadLetter -> {
              // A frame, a sweep or a foreign message has no token, and may affect any row.
              parseToken(deadLetter.position())
                  .ifPresentOrElse(signal::addToken, signal::addAllTokens);
              visitor.accept(deadLetter);
            });
    if (!ranges.isEmpty()) {
      signalSender.sendResync(pipeline, signal);
      ranges.forEach(this::acknowledgeRange);
    }
  }

  /**
   * Acknowledges {@code range}. A receipt is published first, so that the engine does not treat
   * these dead letters as lost.
   */
  private void acknowledgeRange(MessageRange range) {
    pulsar.callWithClient(
        client -> {
          MessageId receiptId;
          try (Producer<byte[]> producer =
              client.newProducer().topic(range.topicPartition()).enableBatching(false).create()) {
            receiptId =
                producer
                    .newMessage()
                    .property(DeadLetter.RETRIED_AFTER_PROPERTY, range.afterPosition().toString())
                    .property(DeadLetter.RETRIED_UP_TO_PROPERTY, range.lastPosition().toString())
                    .value(new byte[0])
                    .send();
          } catch (ProducerBlockedQuotaExceededError | ProducerBlockedQuotaExceededException e) {
            // Only acknowledging the dead letters brings the backlog under the quota. Without a
            // receipt, that causes a full snapshot.
            receiptId = null;
          }
          topicAdmin.resetCursor(
              range.topicPartition(),
              TopicNames.RETENTION_SUBSCRIPTION,
              range.lastPosition().next());
          if (receiptId != null) {
            try (var retentionConsumer =
                RetentionSubscription.createPausedConsumer(client, range.topicPartition())) {
              retentionConsumer.acknowledge(receiptId);
            }
          }
          return true;
        });
  }

  /**
   * Returns the token of {@code rowPosition}, or empty if it is not a valid row position. A foreign
   * message may carry any text.
   */
  private static OptionalLong parseToken(@Nullable String rowPosition) {
    try {
      return rowPosition == null
          ? OptionalLong.empty()
          : OptionalLong.of(RowPositionEncoder.decodeToken(rowPosition));
    } catch (IllegalArgumentException e) {
      return OptionalLong.empty();
    }
  }

  private static DeadLetterSummary toSummary(Message<byte[]> message) {
    DeadLetter deadLetter = DeadLetter.of(message);
    Instant time = Instant.ofEpochMilli(message.getPublishTime());
    return new DeadLetterSummary(
        time,
        deadLetter.stage(),
        deadLetter.key(),
        deadLetter.reason(),
        deadLetter.position(),
        message.getProperty(DeadLetter.SUBSCRIPTION_PROPERTY));
  }

  private List<String> listTopicPartitions(TablePipeline pipeline) {
    return topicAdmin.listPartitions(TopicNames.getDeadLetterTopic(pipeline.dataTopic()));
  }
}
