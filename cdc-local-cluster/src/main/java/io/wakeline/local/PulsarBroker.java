package io.wakeline.local;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Broker <i>n</i>, named {@code pulsar<n>}, on the ports 6649 + <i>n</i> and 8079 + <i>n</i>.
 * Broker 1 is a {@link PulsarStandalone} with {@link PulsarStandalone#withZooKeeper}, whose
 * settings, bookie and functions worker this one shares. It must be running first.
 */
public final class PulsarBroker implements ServerDefinition {
  private final int brokerNumber;
  private final int servicePort;
  private final int webPort;
  private final PulsarStandalone firstBroker;
  private final JsonRestClient adminClient;

  public PulsarBroker(int brokerNumber, PulsarStandalone firstBroker) {
    this.brokerNumber = brokerNumber;
    this.servicePort = 6649 + brokerNumber;
    this.webPort = 8079 + brokerNumber;
    this.firstBroker = firstBroker;
    this.adminClient = new JsonRestClient("http://127.0.0.1:" + webPort);
  }

  @Override
  public String getName() {
    return PulsarStandalone.NAME + brokerNumber;
  }

  @Override
  public String getDisplayName() {
    return firstBroker.getDisplayName();
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return List.of(
        PortChecker.getLoopbackAddress(servicePort), PortChecker.getLoopbackAddress(webPort));
  }

  @Override
  public boolean isReady() {
    return adminClient.respondsOk("/admin/v2/brokers/ready");
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) throws IOException {
    Path configFile =
        firstBroker.writeBrokerConfiguration(
            context.directory(),
            Map.of(
                "advertisedAddress",
                "127.0.0.1",
                "brokerServicePort",
                Integer.toString(servicePort),
                "webServicePort",
                Integer.toString(webPort),
                "metadataStoreUrl",
                ZooKeeperNode.METADATA_URL,
                // The other brokers take this one's bundles after this time. The default is 30 s.
                "metadataStoreSessionTimeoutMillis",
                "10000"));
    PulsarDistribution distribution =
        new PulsarDistribution(context.artifactCache(), firstBroker.getVersion());
    return PulsarStandalone.newCommandBuilder(distribution, context)
        .build(
            distribution.resolveLibraries(),
            "org.apache.pulsar.PulsarBrokerStarter",
            List.of("--broker-conf", configFile.toString()));
  }
}
