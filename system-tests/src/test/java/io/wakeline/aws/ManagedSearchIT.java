package io.wakeline.aws;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.CustomizedServerDefinition;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.AwsSignatureVerifier;
import io.wakeline.local.CommandRunner;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.SearchNode;
import io.wakeline.system.DedicatedServers;
import io.wakeline.system.FaultInjectingProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Runs the sink and the command against an OpenSearch node that enforces three zones, behind a
 * proxy that accepts only signed requests. The sink has a web identity, as on EKS, and the command
 * a static key. No process sees the machine's own AWS configuration or a metadata service.
 */
@DedicatedServers
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ManagedSearchIT {
  private static final String TABLE = "managed.t";
  private static final String OPERATOR_KEY_ID = "AKIAOPERATOR";
  private static final List<String> OPERATOR_VARIABLES =
      List.of("AWS_ACCESS_KEY_ID=" + OPERATOR_KEY_ID, "AWS_SECRET_ACCESS_KEY=operator-secret");

  private final AwsSignatureVerifier verifier = new AwsSignatureVerifier();
  private MockTokenService tokenService;
  private FaultInjectingProxy proxy;
  private TestEnvironment environment;
  private CqlSession cqlSession;
  private Path dataDirectory;

  @BeforeAll
  void startServersAndEnableTable() throws IOException {
    verifier.addKey(
        new AwsSignatureVerifier.AccessKey(OPERATOR_KEY_ID, "operator-secret", null, Instant.MAX));
    tokenService = new MockTokenService(verifier);
    proxy = new FaultInjectingProxy(SearchNode.URL, verifier::verifyRequest);
    ServerVersions versions = ServerVersions.fromSystemProperties();
    LocalServers servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
    environment = new TestEnvironment(servers);
    dataDirectory = servers.getLocalCluster().getDataDirectory();
    Path tokenFile =
        Files.writeString(dataDirectory.resolve("token"), MockTokenService.IDENTITY_TOKEN);
    List<String> workerVariables =
        List.of(
            "AWS_WEB_IDENTITY_TOKEN_FILE=" + tokenFile,
            "AWS_ROLE_ARN=arn:aws:iam::123456789012:role/wakeline",
            "AWS_REGION=" + AwsSignatureVerifier.REGION);
    String awareness = "cluster.routing.allocation.awareness.";
    servers.start(
        versions.createCassandraNodeWithAgent(1, ""),
        new CustomizedServerDefinition(
            versions.createPulsarStandalone(), context -> buildEnvCommand(workerVariables)),
        versions
            .createOpenSearchNode()
            .withSetting("node.attr.zone", "a")
            .withSetting(awareness + "attributes", "zone")
            .withSetting(awareness + "force.zone.values", "a,b,c")
            .withSetting(awareness + "balance", true));
    assertThat(environment.getSearchClient().sendRequest("PUT", "/unbalanced", "").body())
        .contains("multiple of total awareness attributes [3]");
    cqlSession = environment.createKeyspace("managed");
    cqlSession.execute("CREATE TABLE t (p text, c int, v text, PRIMARY KEY (p, c))");
    runSuccessfully("enable", TABLE, "--wait");
  }

  @AfterAll
  void stopServers() throws Exception {
    environment.close();
    proxy.close();
    tokenService.close();
  }

  @Test
  void createsIndicesWithOneCopyForEachZoneAndWithVectorSearch() {
    JsonNode settings = fetchSettings(TABLE);

    assertThat(settings.path("number_of_replicas").asInt()).isEqualTo(2);
    assertThat(settings.path("knn").asBoolean()).isTrue();
    assertThat(fetchSettings("wakeline-checkpoints").path("number_of_replicas").asInt())
        .isEqualTo(2);
  }

  @Test
  void signsWritesSweepsAndAReindexWithRenewedKeys() {
    List<String> earlierRejections = verifier.getRejectedRequests();
    for (String partition : List.of("kept", "swept é/+")) {
      cqlSession.execute("INSERT INTO t (p, c, v) VALUES (?, 1, 'größe')", partition);
    }
    runSuccessfully("wait", TABLE);
    cqlSession.execute("DELETE FROM t WHERE p = ?", "swept é/+");
    runSuccessfully("wait", TABLE);
    assertThat(environment.getIndex(TABLE).fetchDocumentIds()).containsExactly("[\"kept\",1]");

    runSuccessfully("reindex", TABLE);
    runSuccessfully("verify", TABLE);

    // Generation 0 is a clone of the first index.
    assertThat(environment.getIndex(TABLE + "-gen0").countDocuments()).isOne();
    assertThat(verifier.getRejectedRequests()).isEqualTo(earlierRejections);
    assertThat(verifier.getAcceptedKeyIds())
        .contains(OPERATOR_KEY_ID)
        .filteredOn(id -> id.startsWith(MockTokenService.KEY_ID_PREFIX))
        .hasSizeGreaterThan(1);
  }

  @Test
  void planFindsAnInvalidMapping() throws IOException {
    Path config =
        Files.writeString(
            dataDirectory.resolve("cdc.yaml"),
            "tables: {" + TABLE + ": {index: {mappings: {properties: {v: {type: txet}}}}}}");

    assertThat(runCommand(OPERATOR_VARIABLES, "plan", "--config", config.toString()).output())
        .contains("No handler for type [txet]");
  }

  @Test
  void commandNamesMissingAndWrongCredentials() {
    CommandRunner.ProcessResult withoutKey = runCommand(List.of(), "verify", TABLE);
    CommandRunner.ProcessResult withWrongKey =
        runCommand(
            List.of(OPERATOR_VARIABLES.get(0), "AWS_SECRET_ACCESS_KEY=hunter2"), "verify", TABLE);

    assertThat(withoutKey.output()).contains("no AWS credentials were found");
    assertThat(withWrongKey.output()).contains("HTTP 403").doesNotContain("hunter2");
    assertThat(List.of(withoutKey.exitCode(), withWrongKey.exitCode())).doesNotContain(0);
  }

  private JsonNode fetchSettings(String index) {
    return environment
        .getSearchClient()
        .get("/" + index + "/_settings")
        .parseJson()
        .findPath("index");
  }

  private void runSuccessfully(String... arguments) {
    CommandRunner.ProcessResult result = runCommand(OPERATOR_VARIABLES, arguments);
    assertThat(result.exitCode()).as(result.output()).isZero();
  }

  private CommandRunner.ProcessResult runCommand(List<String> variables, String... arguments) {
    List<String> command = buildEnvCommand(variables);
    command.add("WAKELINE_SINK_ELASTIC_SEARCH_URL=" + proxy.getUrl());
    command.add("WAKELINE_SINK_AWS_REGION=" + AwsSignatureVerifier.REGION);
    command.add("./cdc");
    command.addAll(List.of(arguments));
    return CommandRunner.run(environment.getRootDirectory(), command);
  }

  /** Returns a command prefix that replaces all inherited AWS settings with {@code variables}. */
  private List<String> buildEnvCommand(List<String> variables) {
    List<String> command = new ArrayList<>(List.of("env"));
    System.getenv().keySet().stream()
        .filter(name -> name.startsWith("AWS_"))
        .forEach(name -> command.addAll(List.of("-u", name)));
    command.addAll(
        List.of(
            "AWS_EC2_METADATA_DISABLED=true",
            "AWS_CONFIG_FILE=" + dataDirectory.resolve("absent"),
            "AWS_SHARED_CREDENTIALS_FILE=" + dataDirectory.resolve("absent"),
            "AWS_ENDPOINT_URL=" + tokenService.getUrl()));
    command.addAll(variables);
    return command;
  }
}
