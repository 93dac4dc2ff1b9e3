package io.wakeline.runtime.follower;

import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.runtime.signal.SignalProducer;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;

/** Implements {@link EngineClient} with a Pulsar client. Thread-safe. */
public class PulsarEngineClient implements EngineClient {
  private final PulsarClient client;
  private final DefinitionFollower definitionFollower;

  public PulsarEngineClient(PulsarClient client, DefinitionFollower definitionFollower) {
    this.client = client;
    this.definitionFollower = definitionFollower;
  }

  @Override
  public Optional<EngineCheckpoint> readCheckpoint(String topicPartition) throws IOException {
    String dataTopic = TopicNames.getBaseTopic(topicPartition);
    int partitionIndex = TopicNames.getPartitionIndex(topicPartition);
    return TopicLookup.isExistingTopic(
            client, TopicNames.getCheckpointTopic(dataTopic, partitionIndex))
        ? CheckpointReader.readLatest(client, dataTopic, partitionIndex)
        : Optional.empty();
  }

  @Override
  public MessagePosition requestSnapshot(EngineCheckpoint engineCheckpoint, String reason)
      throws IOException {
    try (SignalProducer signalProducer = new SignalProducer(client, engineCheckpoint.logTopic())) {
      List<MessageId> messageIds =
          signalProducer
              .sendEntries(
                  engineCheckpoint.topicPartition(),
                  List.of(MutationEntry.forSignal(ReadScope.forResyncSnapshot(reason))))
              .join();
      return MessagePosition.of(messageIds.get(0));
    }
  }

  @Override
  public Optional<StoredDefinition> getDefinition(String dataTopic, long minRevision)
      throws IOException {
    return definitionFollower.getDefinition(dataTopic, minRevision);
  }
}
