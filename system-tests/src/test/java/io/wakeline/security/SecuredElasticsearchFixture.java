package io.wakeline.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.environment.CustomizedServerDefinition;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.SearchNode;
import io.wakeline.local.ServerDefinition;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * An Elasticsearch node with authentication and TLS. Its certificate is valid for 127.0.0.1, but
 * not for localhost.
 */
final class SecuredElasticsearchFixture {
  static final String URL = "https://127.0.0.1:9200";

  private static final String ADMIN_PASSWORD = "search-admin";

  /** The sink's privileges, as docs/security.md lists them. */
  private static final String SINK_ROLE =
      """
      {"indices": [
        {"names": ["secure.*"], "privileges": ["read", "write", "manage"]},
        {"names": ["wakeline-checkpoints"],
         "privileges": ["create_index", "view_index_metadata", "read", "index"]}]}
      """;

  private final TestCertificateAuthority authority;
  private final SecretFileStore secretFiles;
  private final JsonRestClient adminClient;

  SecuredElasticsearchFixture(TestCertificateAuthority authority, SecretFileStore secretFiles)
      throws Exception {
    this.authority = authority;
    this.secretFiles = secretFiles;
    this.adminClient =
        new JsonRestClient(
            URL,
            HttpClient.newBuilder()
                .sslContext(authority.createSslContext(authority.issueCertificate("test"))),
            Map.of("Authorization", formatBasicAuthorization("admin", ADMIN_PASSWORD)));
  }

  static String formatBasicAuthorization(String user, String password) {
    return "Basic " + SecretFileStore.encodeBase64((user + ":" + password).getBytes(UTF_8));
  }

  JsonRestClient getAdminClient() {
    return adminClient;
  }

  ServerDefinition createServerDefinition() throws Exception {
    TestCertificateAuthority.CertifiedKeyPair identity =
        authority.issueCertificate("search", "127.0.0.1");
    SearchNode node =
        new SearchNode()
            .withSetting("xpack.security.enabled", true)
            .withSetting("xpack.security.http.ssl.enabled", true)
            .withSetting("xpack.security.http.ssl.certificate", "search.crt")
            .withSetting("xpack.security.http.ssl.key", "search.key")
            .withConfigFile(secretFiles.writeFile("search.crt", identity.getCertificatePem()))
            .withConfigFile(secretFiles.writeFile("search.key", identity.getPrivateKeyPem()))
            .withConfigFile(
                secretFiles.writeFile("users", "admin:" + hashPassword(ADMIN_PASSWORD) + "\n"))
            .withConfigFile(secretFiles.writeFile("users_roles", "superuser:admin\n"));
    return new CustomizedServerDefinition(
        node, context -> installEmailAnalysis(context.directory()));
  }

  void createSinkRole() {
    // The HTTP port opens before the cluster has formed.
    TestEnvironment.waitAtMost(TestEnvironment.DEFAULT_TIMEOUT.multipliedBy(2))
        .ignoreExceptions()
        .until(() -> adminClient.get("/_cluster/health").isOk());
    adminClient.sendRequest("PUT", "/_security/role/sink", SINK_ROLE).requireOk();
  }

  void createUser(String name, String password, String role) {
    String requestBody = "{\"password\": \"%s\", \"roles\": [\"%s\"]}".formatted(password, role);
    adminClient.sendRequest("PUT", "/_security/user/" + name, requestBody).requireOk();
  }

  /** Creates an API key with the sink's privileges, and returns its encoded form. */
  String createApiKey() {
    String requestBody =
        "{\"name\": \"sink\", \"role_descriptors\": {\"sink\": " + SINK_ROLE + "}}";
    return adminClient
        .sendRequest("POST", "/_security/api_key", requestBody)
        .parseJson()
        .get("encoded")
        .asText();
  }

  private static String hashPassword(String password) throws Exception {
    byte[] salt = new byte[32];
    byte[] hash =
        SecretKeyFactory.getInstance("PBKDF2withHMACSHA512")
            .generateSecret(new PBEKeySpec(password.toCharArray(), salt, 1000, 256))
            .getEncoded();
    return "{PBKDF2}1000$"
        + SecretFileStore.encodeBase64(salt)
        + "$"
        + SecretFileStore.encodeBase64(hash);
  }

  /**
   * Compiles and installs the {@code EmailAnalysis} plugin. It is compiled at run time against the
   * server's jars, because those are not dependencies of this module.
   */
  private static List<String> installEmailAnalysis(Path serverDirectory) throws IOException {
    Path pluginDirectory = Files.createDirectory(serverDirectory.resolve("plugins/email-analysis"));
    Path sourceFile = serverDirectory.resolve("tmp/EmailAnalysis.java");
    try (InputStream in =
        SecuredElasticsearchFixture.class.getResourceAsStream("EmailAnalysis.java")) {
      Files.copy(in, sourceFile);
    }
    String classPath;
    try (Stream<Path> jars = Files.list(serverDirectory.resolve("lib"))) {
      classPath = jars.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }
    String classDirectory = serverDirectory.resolve("tmp/classes").toString();
    runJdkTool(
        "javac", "-proc:none", "-cp", classPath, "-d", classDirectory, sourceFile.toString());
    runJdkTool(
        "jar",
        "-cf",
        pluginDirectory.resolve("email-analysis.jar").toString(),
        "-C",
        classDirectory,
        ".");
    Files.writeString(
        pluginDirectory.resolve("plugin-descriptor.properties"),
        """
        name=email-analysis
        description=Lets the security index be created
        version=1
        classname=io.wakeline.security.EmailAnalysis
        java.version=17
        elasticsearch.version=%s
        """
            .formatted(SearchNode.SearchProduct.ELASTICSEARCH.getVersion()));
    return List.of();
  }

  private static void runJdkTool(String toolName, String... arguments) {
    assertThat(
            ToolProvider.findFirst(toolName).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
