package io.wakeline.faults.cluster;

import io.wakeline.local.JsonRestClient;
import io.wakeline.local.ServerInstance;
import io.wakeline.topic.TopicNames;
import java.net.InetSocketAddress;

/** Finds and changes the broker that owns a topic, which it owns with the rest of its bundle. */
public record BundleController(JsonRestClient adminClient) {
  public boolean isOwner(ServerInstance broker, String topic) {
    String brokerUrl = adminClient.get(getLookupPath(topic)).parseJson().path("brokerUrl").asText();
    return brokerUrl.endsWith(":" + broker.getDefinition().getAddresses().get(0).getPort());
  }

  /**
   * Unloads the bundle of {@code topic}, as a load balancer does, and asks for {@code broker} as
   * its next owner.
   */
  public void unloadBundle(String topic, ServerInstance broker) {
    JsonRestClient.RestResponse bundle = adminClient.get(getLookupPath(topic) + "/bundle");
    bundle.requireOk();
    InetSocketAddress webAddress = broker.getDefinition().getAddresses().get(1);
    String path =
        "/admin/v2/namespaces/%s/%s/unload?destinationBroker=%s:%d"
            .formatted(
                TopicNames.NAMESPACE,
                bundle.body(),
                webAddress.getHostString(),
                webAddress.getPort());
    adminClient.sendRequest("PUT", path, "").requireOk();
  }

  private static String getLookupPath(String topic) {
    return "/lookup/v2/topic/" + topic.replace("://", "/");
  }
}
