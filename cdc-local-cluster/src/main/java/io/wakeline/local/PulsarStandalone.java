package io.wakeline.local;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.pulsar.functions.runtime.process.LocalProcessRuntimeFactory;

/** A broker, a bookie and a functions worker in one JVM, named {@code pulsar}. */
public final class PulsarStandalone implements ServerDefinition {
  public static final String NAME = "pulsar";
  public static final String DEFAULT_VERSION = "4.0.7";
  public static final String SERVICE_URL = "pulsar://127.0.0.1:6650";
  public static final String ADMIN_URL = "http://127.0.0.1:8080";

  /**
   * The version of the command-line tools and of the process runtime's launcher, which is adjacent
   * to {@link #DEFAULT_VERSION}.
   */
  public static final String TOOLS_VERSION = "4.0.8";

  private static final int BOOKIE_PORT = 3181;

  // These classes can be loaded only beside Pulsar's libraries.
  private static final String LAUNCHER_CLASS = "io.wakeline.local.broker.StandaloneLauncher";
  private static final String PROCESS_RUNTIME_CLASS =
      "org.apache.pulsar.functions.runtime.process.LocalProcessRuntimeFactory";

  /** Where the worker runs connectors. */
  public enum FunctionRuntime {
    /** Each instance runs in its own JVM. */
    PROCESS,
    /** All instances run in the broker's JVM. */
    THREAD
  }

  private final Map<String, String> brokerSettings = new LinkedHashMap<>();
  private final Map<String, Object> workerSettings = new LinkedHashMap<>();
  private final Map<String, List<String>> connectorCommandPrefixes = new LinkedHashMap<>();
  private boolean usesZooKeeper;
  private String version = DEFAULT_VERSION;
  private FunctionRuntime runtime = FunctionRuntime.PROCESS;
  private JsonRestClient adminClient = new JsonRestClient(ADMIN_URL);

  public PulsarStandalone withVersion(String version) {
    this.version = version;
    return this;
  }

  public PulsarStandalone withRuntime(FunctionRuntime runtime) {
    this.runtime = runtime;
    return this;
  }

  /**
   * Keeps the metadata in a {@link ZooKeeperNode}, which must be running first, so that a {@link
   * PulsarBroker} can join.
   */
  public PulsarStandalone withZooKeeper() {
    usesZooKeeper = true;
    return this;
  }

  /**
   * Makes the process runtime run the JVMs of {@code connectorName} through {@code commandPrefix}.
   */
  public PulsarStandalone withConnectorCommandPrefix(
      String connectorName, List<String> commandPrefix) {
    connectorCommandPrefixes.put(connectorName, commandPrefix);
    return this;
  }

  /** Sets an entry of {@code standalone.conf}. */
  public PulsarStandalone withBrokerSetting(String name, String value) {
    brokerSettings.put(name, value);
    return this;
  }

  /** Sets a top-level entry of {@code functions_worker.yml}. */
  public PulsarStandalone withWorkerSetting(String name, Object value) {
    workerSettings.put(name, value);
    return this;
  }

  /**
   * Sets the client for the admin API, which is needed if the settings enable authentication or
   * TLS.
   */
  public PulsarStandalone withAdminClient(JsonRestClient adminClient) {
    this.adminClient = adminClient;
    return this;
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public String getDisplayName() {
    return "Pulsar " + version;
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return Stream.of(6650, 8080, BOOKIE_PORT).map(PortChecker::getLoopbackAddress).toList();
  }

  /**
   * Queries the worker and the default namespace, which become available some seconds after the
   * ports open.
   */
  @Override
  public boolean isReady() {
    return adminClient.respondsOk("/admin/v2/namespaces/public/default")
        && adminClient.respondsOk("/admin/v3/sources/public/default")
        && adminClient.respondsOk("/admin/v2/worker/cluster/leader/ready");
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) throws IOException {
    Path directory = context.directory();
    PulsarDistribution distribution = new PulsarDistribution(context.artifactCache(), version);
    Files.createDirectory(directory.resolve("connectors"));
    Files.createDirectory(directory.resolve("functions"));
    // Pulsar 3.0 does not accept --option=value.
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--config",
                writeBrokerConfiguration(directory, Map.of()).toString(),
                "--functions-worker-conf",
                writeWorkerConfiguration(context).toString(),
                "--advertised-address",
                "127.0.0.1",
                "--bookkeeper-port",
                Integer.toString(BOOKIE_PORT),
                "--no-stream-storage"));
    if (usesZooKeeper) {
      arguments.addAll(List.of("--metadata-url", ZooKeeperNode.METADATA_URL));
    }
    Path classDirectory = directory.resolve("classes");
    for (String className : List.of(LAUNCHER_CLASS, PROCESS_RUNTIME_CLASS)) {
      Directories.extractClass(className, classDirectory);
    }
    JavaCommandBuilder command =
        newCommandBuilder(distribution, context)
            .addJavaToPath()
            .addClassDirectory(classDirectory)
            .addProperty(
                "pulsar.functions.instance.classpath", distribution.resolveLibraries() + "/*");
    connectorCommandPrefixes.forEach(
        (name, prefix) ->
            command.addProperty(
                LocalProcessRuntimeFactory.COMMAND_PREFIX_PROPERTY + name,
                String.join("\n", prefix)));
    return command.build(distribution.resolveLibraries(), LAUNCHER_CLASS, arguments);
  }

  String getVersion() {
    return version;
  }

  /** Returns a builder with the options of every JVM that runs on Pulsar's libraries. */
  static JavaCommandBuilder newCommandBuilder(
      PulsarDistribution distribution, ServerContext context) throws IOException {
    Path directory = context.directory();
    return new JavaCommandBuilder(distribution.resolveJavaHome(), context.jvmProfile())
        .addOptions(List.of("-XX:MaxDirectMemorySize=2g"))
        .addProperty("java.io.tmpdir", Files.createDirectory(directory.resolve("tmp")))
        .addProperty(
            "log4j.configurationFile",
            Directories.extractResource("pulsar-log4j2.properties", directory));
  }

  Path writeBrokerConfiguration(Path directory, Map<String, String> overrides) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Properties config = new Properties();
    config.put("clusterName", "standalone");
    config.put("bindAddress", "127.0.0.1");
    config.put("brokerServicePort", "6650");
    config.put("webServicePort", "8080");
    config.put("managedLedgerDefaultEnsembleSize", "1");
    config.put("managedLedgerDefaultWriteQuorum", "1");
    config.put("managedLedgerDefaultAckQuorum", "1");
    config.put("loadBalancerEnabled", "false");
    // This frame size fits a message of the broker's maximum size plus its headers.
    config.put("nettyMaxFrameSizeBytes", "5253120");
    config.put("allowLoopback", "true");
    config.put("listeningInterface", NetworkInterface.getByInetAddress(loopback).getName());
    // Despite its name, this makes the bookie use --bookkeeper-port. It would otherwise keep a
    // random
    // port, which another socket can take while the server is down.
    config.put("allowEphemeralPorts", "true");
    // As in Pulsar's own standalone.conf, the data survives a killed process, but not a power loss.
    config.put("journalSyncData", "false");
    // That file has this value too. The default of BookKeeper, 2 ms, delays each message.
    config.put("journalMaxGroupWaitMSec", "1");
    config.put("diskUsageThreshold", "0.999");
    config.put("diskUsageWarnThreshold", "0.999");
    config.putAll(brokerSettings);
    config.putAll(overrides);
    Path file = directory.resolve("standalone.conf");
    try (OutputStream out = Files.newOutputStream(file)) {
      config.store(out, null);
    }
    return file;
  }

  private Path writeWorkerConfiguration(ServerContext context) throws IOException {
    Path file = Directories.extractResource("pulsar-worker.yaml", context.directory());
    ObjectNode config = YamlFiles.readFile(file);
    config.put("downloadDirectory", context.directory().resolve("download").toString());
    config.put("narExtractionDirectory", context.directory().resolve("nar").toString());
    ObjectNode factory = config.putObject("functionRuntimeFactoryConfigs");
    String factoryClass;
    if (runtime == FunctionRuntime.THREAD) {
      factoryClass = "org.apache.pulsar.functions.runtime.thread.ThreadRuntimeFactory";
      factory.put("threadGroupName", "functions");
    } else {
      factoryClass = PROCESS_RUNTIME_CLASS;
      factory.put("logDirectory", context.logDirectory().toString());
      factory.put(
          "javaInstanceJarLocation",
          new PulsarDistribution(context.artifactCache(), version).buildInstanceClassPath());
      factory.put("pythonInstanceLocation", "none");
      List<String> options = new ArrayList<>(context.jvmProfile().getCompilerAndGcOptions());
      options.add("-Djava.io.tmpdir=" + context.directory().resolve("tmp"));
      config.putPOJO("additionalJavaRuntimeArguments", options);
    }
    config.put("functionRuntimeFactoryClassName", factoryClass);
    workerSettings.forEach(config::putPOJO);
    return YamlFiles.writeFile(file, config);
  }
}
