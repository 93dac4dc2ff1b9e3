package io.wakeline.admin.validation;

import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.runtime.pulsar.StateTopicWriter;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.pulsar.client.api.Producer;

/** Reads and writes the validation topics. Thread-safe. */
public final class ValidationStore {
  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;

  public ValidationStore(PulsarGateway pulsar, TopicAdmin topicAdmin) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
  }

  /** Returns empty, without a query, if the table's definition has no {@code validation}. */
  public Optional<ValidationStatus> readStatus(TablePipeline pipeline) {
    return Optional.ofNullable(pipeline.definition().definition().validation())
        .map(
            definition ->
                ValidationStatus.of(
                    definition, hasValidator(pipeline), readState(pipeline).orElse(null)));
  }

  /** Returns the state of the live index generation. Creates no topic. */
  public Optional<ValidationState> readState(TablePipeline pipeline) {
    return topicAdmin
        .readLastPayload(TopicNames.getValidationTopic(pipeline.dataTopic()))
        .flatMap(payload -> decodeState(pipeline, payload));
  }

  /** Returns the lease of the table, or empty if another process holds it. */
  public Optional<ValidationLease> tryAcquireLease(TablePipeline pipeline) {
    String topic = TopicNames.getValidationTopic(pipeline.dataTopic());
    return pulsar.callWithClient(
        client -> {
          try {
            return Optional.of(
                new PulsarLease(pipeline, StateTopicWriter.open(client, topic, Duration.ZERO)));
          } catch (StateTopicWriter.TopicBusyException e) {
            return Optional.empty();
          }
        });
  }

  /**
   * Connects a producer that sends nothing to {@code validatorTopic}, and returns the action that
   * disconnects it. While it is connected, the status reports that the validation runs.
   */
  public Runnable registerValidator(String validatorTopic) {
    Producer<byte[]> producer =
        pulsar.callWithClient(
            client -> client.newProducer().topic(validatorTopic).enableBatching(false).create());
    return () -> {
      var unused = producer.closeAsync();
    };
  }

  private boolean hasValidator(TablePipeline pipeline) {
    return topicAdmin.listPartitions(TopicNames.getValidatorTopic(pipeline.dataTopic())).stream()
        .flatMap(topicPartition -> topicAdmin.getTopicStats(topicPartition).stream())
        .anyMatch(stats -> !stats.getPublishers().isEmpty());
  }

  private static Optional<ValidationState> decodeState(TablePipeline pipeline, byte[] payload) {
    try {
      return Optional.of(ValidationState.fromBytes(payload))
          .filter(state -> state.generation() == pipeline.generation().number());
    } catch (IOException e) {
      throw new AdminException(
          ErrorKind.FAILED,
          "The last message of %s is not a validation state that this version can read. Upgrade, or delete the topic. %s"
              .formatted(TopicNames.getValidationTopic(pipeline.dataTopic()), e.getMessage()),
          e);
    }
  }

  private final class PulsarLease implements ValidationLease {
    private final TablePipeline pipeline;
    private final StateTopicWriter writer;

    PulsarLease(TablePipeline pipeline, StateTopicWriter writer) {
      this.pipeline = pipeline;
      this.writer = writer;
    }

    @Override
    public Optional<ValidationState> readState() {
      return pulsar
          .callWithClient(client -> writer.readLastMessage())
          .flatMap(message -> decodeState(pipeline, message.getData()));
    }

    @Override
    public void writeState(ValidationState state) {
      pulsar.callWithClient(
          client -> {
            writer.writeState(state.toBytes());
            return true;
          });
    }

    @Override
    public void close() {
      pulsar.callWithClient(
          client -> {
            writer.close();
            return true;
          });
    }
  }
}
