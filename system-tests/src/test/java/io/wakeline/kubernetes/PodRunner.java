package io.wakeline.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.local.ArtifactCache;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.LocalCluster;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.PulsarTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Replaces the kubelet: it runs each pod's own command and environment as a local process. Only the
 * ports are changed, because all pods use the same ones.
 */
final class PodRunner {
  static final String API_PATH = "/api/v1/namespaces/default/";
  static final int CONTROL_PORT = 9093;
  static final int METRICS_PORT = 9094;

  private final LocalCluster cluster;
  private final JsonRestClient apiClient;
  private final Path imageDirectory;

  PodRunner(LocalCluster cluster, JsonRestClient apiClient) throws IOException {
    this.cluster = cluster;
    this.apiClient = apiClient;
    this.imageDirectory = Files.createDirectory(cluster.getDataDirectory().resolve("image"));
    installImage(cluster.getArtifactCache());
  }

  /** Returns the directory that stands for {@code /pulsar} in the pods' image. */
  Path getImageDirectory() {
    return imageDirectory;
  }

  /** Runs all pods, and returns once their control ports are open. */
  void runPods() {
    List<CommandServer> containers = new ArrayList<>();
    for (JsonNode pod : apiClient.get(API_PATH + "pods").parseJson().path("items")) {
      containers.add(createContainer(pod, 10 * (containers.size() + 1)));
    }
    cluster.start(containers);
  }

  private CommandServer createContainer(JsonNode pod, int portOffset) {
    String name = pod.at("/metadata/name").asText();
    JsonNode container = pod.at("/spec/containers/0");
    List<String> command = new ArrayList<>(List.of("env"));
    for (JsonNode variable : container.path("env")) {
      command.add(variable.path("name").asText() + "=" + resolveVariable(variable, name));
    }
    for (JsonNode argument : container.path("command")) {
      command.add(
          argument
              .asText()
              .replace("port " + CONTROL_PORT, "port " + (CONTROL_PORT + portOffset))
              .replace("port " + METRICS_PORT, "port " + (METRICS_PORT + portOffset)));
    }
    return new CommandServer(name, CONTROL_PORT + portOffset, command);
  }

  private String resolveVariable(JsonNode variable, String podName) {
    if (variable.at("/valueFrom/fieldRef/fieldPath").asText().equals("metadata.name")) {
      return podName;
    }
    JsonNode reference = variable.requiredAt("/valueFrom/secretKeyRef");
    JsonNode secret =
        apiClient.get(API_PATH + "secrets/" + reference.path("name").asText()).parseJson();
    String encodedValue = secret.path("data").required(reference.path("key").asText()).asText();
    return new String(Base64.getDecoder().decode(encodedValue), UTF_8);
  }

  private void installImage(ArtifactCache cache) throws IOException {
    Files.createSymbolicLink(
        Files.createDirectory(imageDirectory.resolve("instances")).resolve("java-instance.jar"),
        cache.resolveArtifact(
            "org.apache.pulsar",
            "pulsar-functions-runtime-all",
            PulsarStandalone.TOOLS_VERSION,
            "jar"));
    String adminCommand =
        PulsarTools.buildAdminCommand(cache, PulsarStandalone.ADMIN_URL, List.of()).stream()
            .map(argument -> "'" + argument + "'")
            .collect(Collectors.joining(" "));
    Path script = Files.createDirectory(imageDirectory.resolve("bin")).resolve("pulsar-admin");
    // The first two arguments are --admin-url and its value, which adminCommand already has.
    Files.writeString(script, "#!/bin/sh\nshift 2\nexec " + adminCommand + " \"$@\"\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
  }
}
