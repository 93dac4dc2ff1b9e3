package io.wakeline.local;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Deploys connectors through the same REST calls as {@code pulsar-admin}, without the cost of
 * starting its JVM. Archives are passed as {@code file:} URLs, because a standalone broker cannot
 * restart an uploaded archive after its own restart.
 */
public final class FunctionsWorkerClient {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

  private final JsonRestClient adminClient;

  public FunctionsWorkerClient(JsonRestClient adminClient) {
    this.adminClient = adminClient;
  }

  /**
   * Creates a namespace for topics, with a policy that lets a re-created table have a different
   * schema.
   */
  public void createNamespace(String namespace) {
    String path = "/admin/v2/namespaces/" + namespace;
    adminClient.sendRequest("PUT", path, "").requireOk();
    adminClient
        .sendRequest("PUT", path + "/schemaCompatibilityStrategy", "\"ALWAYS_COMPATIBLE\"")
        .requireOk();
  }

  /**
   * Returns once Pulsar has accepted {@code connector}; a rejection is a {@link
   * LocalClusterException}. Call {@link #waitUntilRunning} before creating another, because Pulsar
   * may assign the same port to two connectors that start concurrently.
   */
  public void createConnector(ConnectorSpec connector) {
    submitConnector("POST", connector);
  }

  /**
   * Deploys {@code kinds} as configured in {@code deploy/pulsar}, and notifies {@code
   * progressListener} when each one is running.
   */
  public void deployShipped(
      Path rootDirectory,
      List<ConnectorSpec.ConnectorKind> kinds,
      Consumer<String> progressListener) {
    for (ConnectorSpec.ConnectorKind kind : kinds) {
      ConnectorSpec connector = ConnectorSpec.loadShipped(rootDirectory, kind);
      createConnector(connector);
      waitUntilRunning(connector);
      progressListener.accept("The " + connector + " is running");
    }
  }

  /** Updates the settings or the parallelism of {@code connector}. */
  public void updateConnector(ConnectorSpec connector) {
    submitConnector("PUT", connector);
  }

  public void deleteConnector(ConnectorSpec connector) {
    adminClient.sendRequest("DELETE", getRestPath(connector), "").requireOk();
  }

  /** Stops the instances of {@code connector} without deleting it. */
  public void stopConnector(ConnectorSpec connector) {
    adminClient.sendRequest("POST", getRestPath(connector) + "/stop", "").requireOk();
  }

  public void restartInstance(ConnectorSpec connector, int instanceId) {
    adminClient
        .sendRequest("POST", getRestPath(connector) + "/" + instanceId + "/restart", "")
        .requireOk();
  }

  public void startConnector(ConnectorSpec connector) {
    adminClient.sendRequest("POST", getRestPath(connector) + "/start", "").requireOk();
  }

  /**
   * Returns the output of {@code pulsar-admin sources status}, or its equivalent for the other
   * kinds.
   */
  public JsonNode getStatus(ConnectorSpec connector) {
    return adminClient.get(getRestPath(connector) + "/status").parseJson();
  }

  /** Returns once Pulsar reports every instance as running. */
  public void waitUntilRunning(ConnectorSpec connector) {
    if (!ConditionPoller.waitUntil(START_TIMEOUT, () -> isRunning(connector))) {
      throw new LocalClusterException(
          "The " + connector + " did not start: " + getStatus(connector));
    }
  }

  private boolean isRunning(ConnectorSpec connector) {
    JsonRestClient.RestResponse response = adminClient.get(getRestPath(connector) + "/status");
    if (!response.isOk()) {
      return false;
    }
    JsonNode status = response.parseJson();
    int runningCount = status.path("numRunning").asInt();
    return runningCount > 0 && runningCount == status.path("numInstances").asInt();
  }

  private void submitConnector(String method, ConnectorSpec connector) {
    String boundary = UUID.randomUUID().toString();
    String archivePart = "";
    if (!connector.isBuiltIn()) {
      Directories.requireBuilt(connector.getArchive());
      archivePart =
          formatFormPart(boundary, "url", "text/plain", connector.getArchive().toUri().toString());
    }
    String form =
        archivePart
            + formatFormPart(
                boundary,
                connector.getKind().getLowerCaseName() + "Config",
                "application/json",
                connector.toJson())
            + "--"
            + boundary
            + "--\r\n";
    String contentType = "multipart/form-data; boundary=" + boundary;
    adminClient
        .sendRequest(method, getRestPath(connector), contentType, BodyPublishers.ofString(form))
        .requireOk();
  }

  private static String formatFormPart(
      String boundary, String name, String contentType, String content) {
    return "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\nContent-Type: %s\r\n\r\n%s\r\n"
        .formatted(boundary, name, contentType, content);
  }

  private static String getRestPath(ConnectorSpec connector) {
    return "/admin/v3/"
        + connector.getKind().getLowerCaseName()
        + "s/"
        + connector.getQualifiedName();
  }
}
