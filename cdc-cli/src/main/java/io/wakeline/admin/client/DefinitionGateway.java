package io.wakeline.admin.client;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.runtime.definition.DefinitionStore;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;
import org.apache.pulsar.client.api.PulsarClientException;

/** Reads and writes the definition topics. */
public final class DefinitionGateway {
  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;

  public DefinitionGateway(PulsarGateway pulsar, TopicAdmin topicAdmin) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
  }

  public Optional<StoredDefinition> readDefinition(String dataTopic) {
    String topic = TopicNames.getDefinitionTopic(dataTopic);
    return topicAdmin.readLastPayload(topic).map(payload -> decodeDefinition(topic, payload));
  }

  /** See {@link DefinitionStore#update}. */
  public StoredDefinition updateDefinition(
      String dataTopic, Function<Optional<StoredDefinition>, StoredDefinition> change) {
    return pulsar.callWithClient(
        client -> {
          try {
            return new DefinitionStore(client).update(dataTopic, change);
          } catch (PulsarClientException e) {
            throw e;
          } catch (IOException e) {
            throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
          }
        });
  }

  /** Returns a gateway that reads through {@code otherTopicAdmin}. */
  DefinitionGateway withTopicAdmin(TopicAdmin otherTopicAdmin) {
    return new DefinitionGateway(pulsar, otherTopicAdmin);
  }

  private static StoredDefinition decodeDefinition(String topic, byte[] payload) {
    try {
      return StoredDefinition.fromMessage(topic, payload);
    } catch (IOException e) {
      throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
    }
  }
}
