package io.wakeline.runtime.pulsar;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.common.api.proto.CommandGetTopicsOfNamespace.Mode;
import org.apache.pulsar.common.lookup.GetTopicsResult;
import org.apache.pulsar.common.naming.NamespaceName;
import org.junit.jupiter.api.Test;

class TopicLookupTest {
  private static final String PREFIX = "persistent://public/astracdc/";

  /** Has the method of Pulsar's lookup service that lists topics. */
  public static final class FakeLookupService {
    public CompletableFuture<GetTopicsResult> getTopicsUnderNamespace(
        NamespaceName namespace, Mode mode, String pattern, String hash) {
      assertThat(namespace + " " + mode).isEqualTo("public/astracdc PERSISTENT");
      return completedFuture(
          new GetTopicsResult(
              List.of(PREFIX + "plain", PREFIX + "partitioned-partition-1"), null, false, true));
    }
  }

  /** Has the accessor of Pulsar's client implementation. */
  public interface ClientWithLookup extends PulsarClient {
    FakeLookupService getLookup();
  }

  private final List<Object> autoCreatingLookups = new ArrayList<>();

  @Test
  void listsTheNamespaceIfTheClientLacksTheMethod() {
    assertFindsOnlyListedTopics(
        () -> {
          throw new NoSuchMethodError("getPartitionsForTopic");
        });
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // The future is returned to the caller of the stub.
  void listsTheNamespaceIfTheBrokerLacksTheFeature() {
    assertFindsOnlyListedTopics(
        () ->
            failedFuture(
                new PulsarClientException.FeatureNotSupportedException(
                    "PIP-344",
                    PulsarClientException.FailedFeatureCheck
                        .SupportsGetPartitionedMetadataWithoutAutoCreation)));
  }

  private void assertFindsOnlyListedTopics(Supplier<Object> lookupWithoutCreation) {
    PulsarClient client =
        (PulsarClient)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ClientWithLookup.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("getLookup")) {
                    return new FakeLookupService();
                  } else if (arguments.length == 2) {
                    return lookupWithoutCreation.get();
                  }
                  autoCreatingLookups.add(arguments[0]);
                  return completedFuture(List.of(arguments[0]));
                });

    assertThat(TopicLookup.isExistingTopic(client, PREFIX + "plain")).isTrue();
    assertThat(TopicLookup.isExistingTopic(client, PREFIX + "partitioned")).isTrue();
    assertThat(TopicLookup.isExistingTopic(client, PREFIX + "missing")).isFalse();
    assertThat(autoCreatingLookups).containsExactly(PREFIX + "plain", PREFIX + "partitioned");
  }
}
