package io.wakeline.local;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Cassandra node <i>n</i>, named {@code cassandra<n>}, on 127.0.0.<i>n</i>:9042 with CDC enabled.
 * Node 1 is the seed. Cassandra 4.x runs on the Java 11 in {@code $JAVA11_HOME}, or conda-forge's.
 */
public final class CassandraNode implements ServerDefinition {
  public static final String DEFAULT_VERSION = "5.0.9";
  public static final String DEFAULT_DATACENTER = "datacenter1";

  /** The minimal agent parameters for a local Pulsar. */
  public static final String AGENT_PARAMETERS = "pulsarServiceUrl=" + PulsarStandalone.SERVICE_URL;

  private final int nodeNumber;
  private final String host;
  private final Map<String, Object> yamlOverrides = new LinkedHashMap<>();
  private final List<String> jvmOptions = new ArrayList<>();
  private String version = DEFAULT_VERSION;
  private String datacenter = DEFAULT_DATACENTER;
  private String agentOption = "";
  private boolean autoBootstrap;

  public CassandraNode(int nodeNumber) {
    this.nodeNumber = nodeNumber;
    this.host = "127.0.0." + nodeNumber;
  }

  public CassandraNode withVersion(String version) {
    this.version = version;
    return this;
  }

  public CassandraNode withDatacenter(String datacenter) {
    this.datacenter = datacenter;
    return this;
  }

  public boolean isInDefaultDatacenter() {
    return datacenter.equals(DEFAULT_DATACENTER);
  }

  /**
   * Makes the node join a running ring and stream its token ranges, instead of forming a new ring
   * with the other initial nodes.
   */
  public CassandraNode withBootstrap() {
    autoBootstrap = true;
    return this;
  }

  /** Sets a top-level entry of {@code cassandra.yaml}; {@code value} may be a map or a list. */
  public CassandraNode withYamlEntry(String name, Object value) {
    yamlOverrides.put(name, value);
    return this;
  }

  public CassandraNode withJvmOption(String option) {
    jvmOptions.add(option);
    return this;
  }

  /** Sets the agent, in place of any earlier one. */
  public CassandraNode withAgent(Path jar, String parameters) {
    Directories.requireBuilt(jar);
    jvmOptions.remove(agentOption);
    agentOption = "-javaagent:" + jar.toAbsolutePath() + "=" + parameters;
    return withJvmOption(agentOption);
  }

  @Override
  public String getName() {
    return "cassandra" + nodeNumber;
  }

  @Override
  public String getDisplayName() {
    return "Cassandra " + version;
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return List.of(
        new InetSocketAddress(host, 9042), new InetSocketAddress(host, 7000), getJmxAddress());
  }

  /** Returns the JMX address, which requires no authentication. */
  public InetSocketAddress getJmxAddress() {
    return PortChecker.getLoopbackAddress(7198 + nodeNumber);
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) throws IOException {
    Path directory = context.directory();
    Path libraryDirectory = context.artifactCache().resolveLibraries("cassandra", version);
    Path javaHome =
        version.startsWith("4.")
            ? context.artifactCache().resolveJavaHome(11)
            : JavaCommandBuilder.CURRENT_JAVA_HOME;
    Path configFile =
        YamlFiles.writeFile(directory.resolve("cassandra.yaml"), buildConfiguration());
    Path rackDcFile = directory.resolve("cassandra-rackdc.properties");
    Files.writeString(rackDcFile, "dc=" + datacenter + "\nrack=rack1\n");
    return new JavaCommandBuilder(javaHome, context.jvmProfile())
        .addOptions(
            List.of("-javaagent:" + ArtifactCache.listJars(libraryDirectory, "jamm-*.jar").get(0)))
        // The stock cassandra-env.sh sets this option too, so that heap exhaustion is not missed.
        .addOptions(List.of("-XX:OnOutOfMemoryError=kill -9 %p"))
        .addProperty("cassandra-foreground", "yes")
        .addProperty("cassandra.config", configFile.toUri())
        .addProperty("cassandra-rackdc.properties", rackDcFile.toUri())
        .addProperty("cassandra.storagedir", directory)
        .addProperty(
            "cassandra.triggers_dir", Files.createDirectories(directory.resolve("triggers")))
        .addProperty("java.io.tmpdir", Files.createDirectories(directory.resolve("tmp")))
        .addProperty(
            "logback.configurationFile",
            Directories.extractResource("cassandra-logback.xml", directory))
        .addProperty("cassandra.jmx.local.port", getJmxAddress().getPort())
        .addProperty("cassandra.skip_wait_for_gossip_to_settle", 0)
        .addProperty("cassandra.ring_delay_ms", 5000)
        .addProperty("cassandra.superuser_setup_delay_ms", 0)
        // The initial nodes start concurrently, so they must not require gossip from the seed
        // first.
        .addProperty("cassandra.allow_unsafe_join", !autoBootstrap)
        .addOptions(jvmOptions)
        .build(libraryDirectory, "org.apache.cassandra.service.CassandraDaemon", List.of());
  }

  private Map<String, Object> buildConfiguration() {
    Map<String, Object> entries = new LinkedHashMap<>();
    entries.put("cluster_name", "wakeline");
    entries.put("partitioner", "org.apache.cassandra.dht.Murmur3Partitioner");
    entries.put("endpoint_snitch", "GossipingPropertyFileSnitch");
    entries.put(
        "seed_provider",
        List.of(
            Map.of(
                "class_name",
                "org.apache.cassandra.locator.SimpleSeedProvider",
                "parameters",
                List.of(Map.of("seeds", "127.0.0.1")))));
    entries.put("listen_address", host);
    entries.put("rpc_address", host);
    entries.put("num_tokens", 16);
    entries.put("auto_bootstrap", autoBootstrap);
    entries.put("auto_snapshot", false);
    entries.put("cdc_enabled", true);
    entries.put("commitlog_sync", "periodic");
    putDuration(entries, "commitlog_sync_period", Duration.ofSeconds(10));
    // The default of 1 s fails uncontended conditional writes when all servers share two cores.
    putDuration(entries, "cas_contention_timeout", Duration.ofSeconds(10));
    entries.putAll(yamlOverrides);
    return entries;
  }

  /** Cassandra 4.0 has the unit in the entry's name, and later versions have it in the value. */
  private void putDuration(Map<String, Object> entries, String name, Duration duration) {
    if (version.startsWith("4.0.")) {
      entries.put(name + "_in_ms", duration.toMillis());
    } else {
      entries.put(name, duration.toMillis() + "ms");
    }
  }
}
