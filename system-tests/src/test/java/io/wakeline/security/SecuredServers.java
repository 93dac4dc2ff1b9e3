package io.wakeline.security;

import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.wakeline.environment.CustomizedServerDefinition;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.ServerVersions;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.PulsarStandalone.FunctionRuntime;
import io.wakeline.local.ServerInstance;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.pulsar.client.api.ClientBuilder;

/**
 * Secured Cassandra, Pulsar and Elasticsearch servers. Connectors are created by a role that has
 * the minimum permissions.
 */
final class SecuredServers extends LocalServers {
  /** The password of the user {@code wakeline}, on Cassandra and on Elasticsearch. */
  static final String PASSWORD = "password-that-pulsar-never-sees";

  /** The password of the user {@code exposed}, for settings that contain it as plain text. */
  static final String EXPOSED_PASSWORD = "password-that-pulsar-is-given";

  static final String STORE_PASSWORD = "password-of-the-stores";

  /** The environment variable of the functions worker that contains {@link #PASSWORD}. */
  static final String PASSWORD_VARIABLE = "LOGIN_PASSWORD";

  final TestCertificateAuthority authority = new TestCertificateAuthority("Wakeline test");
  final SecretFileStore secretFiles =
      new SecretFileStore(
          Files.createDirectory(getLocalCluster().getDataDirectory().resolve("vault")));
  final SecuredCassandraFixture cassandra = new SecuredCassandraFixture(authority, secretFiles);
  final SecuredPulsarFixture pulsar = new SecuredPulsarFixture(authority, secretFiles);
  final SecuredElasticsearchFixture search =
      new SecuredElasticsearchFixture(authority, secretFiles);

  SecuredServers() throws Exception {
    super(JvmProfile.LIGHT, FunctionRuntime.PROCESS);
  }

  /**
   * Starts the servers and creates their roles and users. The agent reads its token from an
   * environment variable, unless {@code agentParameters} sets another token.
   */
  void startSecuredServers(String agentParameters) throws Exception {
    String pulsarVersion = ServerVersions.fromSystemProperties().pulsar();
    start(
        CustomizedServerDefinition.withEnvironmentVariable(
            cassandra.createServerDefinition(agentParameters),
            "CDC_PULSAR_AUTH_PARAMS",
            "token:" + secretFiles.registerSecret(pulsar.createToken("agent"))),
        CustomizedServerDefinition.withEnvironmentVariable(
            pulsar.createServerDefinition(pulsarVersion),
            PASSWORD_VARIABLE,
            secretFiles.registerSecret(PASSWORD)),
        search.createServerDefinition());
    pulsar.createNamespaceAndGrants();
    search.createSinkRole();
    search.createUser("wakeline", PASSWORD, "sink");
    search.createUser("exposed", secretFiles.registerPulsarVisibleSecret(EXPOSED_PASSWORD), "sink");
    search.createUser("outsider", PASSWORD, "none");
    secretFiles.registerSecret(
        SecuredElasticsearchFixture.formatBasicAuthorization("wakeline", PASSWORD));
    secretFiles.registerSecret(
        SecuredElasticsearchFixture.formatBasicAuthorization("exposed", EXPOSED_PASSWORD));
  }

  ServerInstance getCassandraServer() {
    return getLocalCluster().getServer("cassandra1");
  }

  @Override
  public CqlSessionBuilder newCqlSessionBuilder() {
    return cassandra.authenticateAsSuperuser(super.newCqlSessionBuilder());
  }

  @Override
  public ClientBuilder newPulsarClientBuilder() {
    return pulsar.createClientBuilder();
  }

  @Override
  public JsonRestClient newAdminClient() {
    return pulsar.createAdminClient("connectors");
  }

  @Override
  public JsonRestClient newSearchClient() {
    return search.getAdminClient();
  }

  /**
   * Adds password authentication and key stores to {@code connector}, with every secret in a file.
   */
  @Override
  public ConnectorSpec configureConnector(ConnectorSpec connector) {
    try {
      return connector.withSettings(
          connector.getKind() == ConnectorSpec.ConnectorKind.SINK
              ? createSinkSettings()
              : createEngineSettings());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Writes a configuration file for {@code ./cdc}, with the connectors' credentials and the token
   * of Pulsar's superuser.
   */
  Path writeCliConfiguration() throws Exception {
    Map<String, Object> sections =
        Map.of(
            "pulsar",
            pulsar.createCliSettings(),
            "source",
            createEngineSettings(),
            "sink",
            createSinkSettings());
    return secretFiles.writeFile("cdc.yaml", new YAMLMapper().writeValueAsString(sections));
  }

  private Map<String, String> createEngineSettings() throws Exception {
    return Map.of(
        "auth.provider", "PLAIN",
        "auth.username", "wakeline",
        "auth.password", secretFiles.writeSecretFile(PASSWORD),
        "ssl.provider", "JDK",
        "ssl.truststore.path",
            secretFiles.createFile(authority.encodeTrustStore("PKCS12", STORE_PASSWORD)),
        "ssl.truststore.password", secretFiles.writeSecretFile(STORE_PASSWORD),
        "ssl.keystore.path",
            secretFiles.createFile(
                authority.issueCertificate("engine").encodeKeyStore("PKCS12", STORE_PASSWORD)),
        "ssl.keystore.password", secretFiles.writeSecretFile(STORE_PASSWORD));
  }

  private Map<String, String> createSinkSettings() throws Exception {
    return Map.of(
        "elasticSearchUrl", SecuredElasticsearchFixture.URL,
        "username", "wakeline",
        "password", secretFiles.writeSecretFile(PASSWORD),
        "ssl.truststorePath",
            secretFiles.createFile(authority.encodeTrustStore("PKCS12", STORE_PASSWORD)),
        "ssl.truststorePassword", secretFiles.writeSecretFile(STORE_PASSWORD));
  }
}
