package io.wakeline.local;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The metadata store that several brokers share, named {@code zookeeper}. */
public final class ZooKeeperNode implements ServerDefinition {
  static final String METADATA_URL = "zk:127.0.0.1:2181";

  private final String pulsarVersion;

  /** Defines the ZooKeeper release that Pulsar {@code pulsarVersion} depends on. */
  public ZooKeeperNode(String pulsarVersion) {
    this.pulsarVersion = pulsarVersion;
  }

  @Override
  public String getName() {
    return "zookeeper";
  }

  @Override
  public String getDisplayName() {
    return "ZooKeeper";
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return List.of(PortChecker.getLoopbackAddress(2181));
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) throws IOException {
    Path configFile =
        Files.write(
            context.directory().resolve("zoo.cfg"),
            List.of(
                "dataDir=" + context.directory(),
                "clientPortAddress=127.0.0.1",
                "clientPort=2181",
                "admin.enableServer=false",
                "forceSync=no"));
    PulsarDistribution distribution =
        new PulsarDistribution(context.artifactCache(), pulsarVersion);
    return PulsarStandalone.newCommandBuilder(distribution, context)
        .build(
            distribution.resolveLibraries(),
            "org.apache.zookeeper.server.ZooKeeperServerMain",
            List.of(configFile.toString()));
  }
}
