package io.wakeline.local;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;

/**
 * One Elasticsearch or OpenSearch node, named {@code search}. Neither product runs as root, so root
 * starts it as {@code nobody}, from a copy in the cluster's directory that this user can access.
 */
public final class SearchNode implements ServerDefinition {
  public static final String NAME = "search";
  public static final String URL = "http://127.0.0.1:9200";

  /** The search server product to run. */
  public enum SearchProduct {
    /** Elastic's minimal build: no {@code GET /}, scripting, reindex module or extra mappers. */
    ELASTICSEARCH("Elasticsearch", "8.19.21", "ES", 9),
    /** The installation in {@code $OPENSEARCH_HOME}, or else conda-forge's with the k-NN plugin. */
    OPENSEARCH("OpenSearch", "2.19.1", "OPENSEARCH", 3);

    private final String displayName;
    private final String version;
    private final String variablePrefix;
    private final int firstJava21MajorVersion;

    SearchProduct(
        String displayName, String version, String variablePrefix, int firstJava21MajorVersion) {
      this.firstJava21MajorVersion = firstJava21MajorVersion;
      this.displayName = displayName;
      this.version = version;
      this.variablePrefix = variablePrefix;
    }

    /** Returns the default version. */
    public String getVersion() {
      return version;
    }
  }

  private final SearchProduct product;
  private final String executableName;
  private int nodeNumber = 1;
  private final Map<String, Object> settings = new LinkedHashMap<>();
  private final List<Path> configFiles = new ArrayList<>();
  private String version;

  public SearchNode() {
    this(SearchProduct.ELASTICSEARCH);
  }

  public SearchNode(SearchProduct product) {
    this.product = product;
    this.version = product.version;
    this.executableName = product.displayName.toLowerCase(Locale.ROOT);
    settings.put("discovery.type", "single-node");
    settings.put("network.host", "127.0.0.1");
    settings.put("http.port", 9200);
    settings.put("cluster.routing.allocation.disk.threshold_enabled", false);
    if (product == SearchProduct.ELASTICSEARCH) {
      settings.put("xpack.security.enabled", false);
    }
  }

  public SearchNode withVersion(String version) {
    this.version = version;
    return this;
  }

  /** Sets an entry of the server's YAML file. */
  public SearchNode withSetting(String name, Object value) {
    settings.put(name, value);
    return this;
  }

  /** Adds a file to copy into {@code config}: a certificate, {@code users} or {@code roles.yml}. */
  public SearchNode withConfigFile(Path file) {
    configFiles.add(file);
    return this;
  }

  /**
   * Makes this node number {@code nodeNumber}, counted from 1, of a cluster of {@code nodeCount}.
   * The nodes after the first are named {@code search-2} and so on, and use the following ports.
   */
  public SearchNode withClusterMembership(int nodeNumber, int nodeCount) {
    this.nodeNumber = nodeNumber;
    List<Integer> nodeNumbers = IntStream.rangeClosed(1, nodeCount).boxed().toList();
    settings.remove("discovery.type");
    settings.put("node.name", getName());
    settings.put("http.port", getHttpPort(nodeNumber));
    settings.put("transport.port", getTransportPort(nodeNumber));
    settings.put(
        "discovery.seed_hosts",
        nodeNumbers.stream().map(number -> "127.0.0.1:" + getTransportPort(number)).toList());
    settings.put(
        product == SearchProduct.ELASTICSEARCH
            ? "cluster.initial_master_nodes"
            : "cluster.initial_cluster_manager_nodes",
        nodeNumbers.stream().map(SearchNode::formatName).toList());
    // The nodes would need one shared directory, which no test of a cluster uses.
    settings.put("path.repo", List.of());
    return this;
  }

  public static String getUrl(int nodeNumber) {
    return "http://127.0.0.1:" + getHttpPort(nodeNumber);
  }

  private static String formatName(int nodeNumber) {
    return nodeNumber == 1 ? NAME : NAME + "-" + nodeNumber;
  }

  private static int getHttpPort(int nodeNumber) {
    return 9199 + nodeNumber;
  }

  private static int getTransportPort(int nodeNumber) {
    return 9299 + nodeNumber;
  }

  @Override
  public String getName() {
    return formatName(nodeNumber);
  }

  @Override
  public String getDisplayName() {
    return usesOwnInstallation() ? product.displayName : product.displayName + " " + version;
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return List.of(PortChecker.getLoopbackAddress(getHttpPort(nodeNumber)));
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) throws IOException {
    Path home = context.directory();
    installDistribution(context.artifactCache(), home);
    settings.putIfAbsent("path.repo", home.resolve("snapshots").toString());
    writeConfiguration(home.resolve("config"), context.jvmProfile());
    Path javaHome = installJava(context.artifactCache(), home);
    Path script = home.resolve("bin").resolve(executableName);
    List<String> command = new ArrayList<>();
    Path temporaryDirectory = Files.createDirectories(home.resolve("tmp"));
    if (new UnixSystem().getUid() == 0) {
      command.addAll(changeOwnerToNobody(home));
    }
    command.addAll(
        List.of(
            "env",
            product.variablePrefix + "_JAVA_HOME=" + javaHome,
            product.variablePrefix + "_TMPDIR=" + temporaryDirectory,
            product.variablePrefix + "_PATH_CONF=" + home.resolve("config"),
            "OPENSEARCH_HOME=" + home,
            "CLI_JAVA_OPTS=-XX:TieredStopAtLevel=1",
            "bash",
            script.toString()));
    return command;
  }

  private boolean usesOwnInstallation() {
    return product == SearchProduct.OPENSEARCH && System.getenv("OPENSEARCH_HOME") != null;
  }

  /**
   * Returns the JDK for the server. Java 21 is copied into {@code home}, because {@code nobody} may
   * have no access to the cache.
   */
  private Path installJava(ArtifactCache artifactCache, Path home) throws IOException {
    if (Integer.parseInt(version.split("\\.", 2)[0]) < product.firstJava21MajorVersion) {
      return JavaCommandBuilder.CURRENT_JAVA_HOME;
    }
    Path javaHome = home.resolve("java");
    PathUtils.copyDirectory(artifactCache.resolveJavaHome(21).toRealPath(), javaHome);
    return javaHome;
  }

  private void installDistribution(ArtifactCache artifactCache, Path home) throws IOException {
    if (product == SearchProduct.ELASTICSEARCH) {
      String group = "org.elasticsearch.distribution.integ-test-zip";
      Path zip = artifactCache.resolveArtifact(group, executableName, version, "zip");
      Directories.unzipDirectory(zip, "/" + executableName + "-" + version, home);
    } else {
      Path installationDirectory =
          artifactCache.resolveInstallation(
              "OPENSEARCH_HOME", executableName, version, "libexec/opensearch");
      for (String subdirectory : List.of("agent", "bin", "config", "lib", "modules")) {
        Path source = installationDirectory.resolve(subdirectory);
        // OpenSearch 2 has no agent.
        if (Files.exists(source)) {
          PathUtils.copyDirectory(source.toRealPath(), home.resolve(subdirectory));
        }
      }
      // A plugin must match the server's version, which is only known for the default installation.
      if (!usesOwnInstallation()) {
        Path plugin =
            artifactCache.resolveArtifact(
                "org.opensearch.plugin", "opensearch-knn", version + ".0", "zip");
        Directories.unzipDirectory(
            plugin,
            "/",
            Files.createDirectories(home.resolve("plugins")).resolve("opensearch-knn"));
      }
    }
    Files.createDirectories(home.resolve("plugins"));
    Files.createDirectories(home.resolve("logs"));
  }

  private void writeConfiguration(Path configDirectory, JvmProfile jvmProfile) throws IOException {
    YamlFiles.writeFile(configDirectory.resolve(executableName + ".yml"), settings);
    List<String> options = new ArrayList<>(jvmProfile.getServerHeapOptions());
    if (jvmProfile == JvmProfile.LIGHT) {
      if (settings.containsKey("discovery.seed_hosts")) {
        options = new ArrayList<>(List.of("-Xms512m", "-Xmx512m"));
      }
      options.addAll(List.of("-XX:-UseG1GC", "-XX:-AlwaysPreTouch", "-Xshare:auto"));
      options.addAll(jvmProfile.getCompilerAndGcOptions());
    }
    Path optionsDirectory = Files.createDirectories(configDirectory.resolve("jvm.options.d"));
    Files.write(optionsDirectory.resolve("wakeline.options"), options);
    for (Path file : configFiles) {
      Files.copy(
          file, configDirectory.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  /**
   * Makes {@code nobody} the owner of {@code home}, and returns the command prefix that runs a
   * command as that user.
   */
  private static List<String> changeOwnerToNobody(Path home) throws IOException {
    UserPrincipal nobody =
        home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
    for (Path path : Directories.listRecursively(home)) {
      Files.setOwner(path, nobody);
    }
    return System.getProperty("os.name").equals("Linux")
        ? List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
        : List.of("sudo", "-u", "nobody");
  }
}
