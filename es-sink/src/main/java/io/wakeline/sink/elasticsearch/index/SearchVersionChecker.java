package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.version.ServerProduct;
import io.wakeline.version.ServerVersion;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.ResponseException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the version of the search cluster, and refuses an unsupported one. It is thread-safe. */
public final class SearchVersionChecker {
  private static final Logger LOG = LoggerFactory.getLogger(SearchVersionChecker.class);

  /**
   * The statuses of a login without the privilege {@code monitor}, and of a managed service or a
   * proxy that hides the nodes.
   */
  private static final Set<Integer> VERSION_HIDDEN_STATUSES = Set.of(400, 401, 403, 404, 405, 410);

  /**
   * Part of the error with which Elastic Serverless rejects the nodes API. That service has no
   * supported version: it rejects {@code index.gc_deletes}, which keeps deleted rows deleted.
   */
  private static final String SERVERLESS_ERROR = "not available when running in serverless mode";

  private final SearchClient searchClient;
  private volatile boolean accepted;

  public SearchVersionChecker(SearchClient searchClient) {
    this.searchClient = searchClient;
  }

  /**
   * Returns the version of the responding node, or empty if the cluster does not show it. Unlike
   * {@code GET /}, this request cannot be configured to report another version.
   */
  public Optional<ServerVersion> fetchVersion() throws IOException {
    try {
      return searchClient
          .executeRequest(new Request("GET", "/_nodes/_local/os"), null)
          .path("nodes")
          .valueStream()
          .filter(node -> node.has("version"))
          .findFirst()
          .map(SearchVersionChecker::parseVersion);
    } catch (ResponseException e) {
      if (String.valueOf(e.getMessage()).contains(SERVERLESS_ERROR)) {
        return Optional.of(new ServerVersion(ServerProduct.ELASTICSEARCH, "Serverless"));
      }
      if (VERSION_HIDDEN_STATUSES.contains(e.getResponse().getStatusLine().getStatusCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * Checks the version, unless an earlier call has accepted it.
   *
   * @throws IllegalStateException if the version is not supported
   */
  public void requireSupportedVersion() throws IOException {
    if (!accepted) {
      fetchVersion()
          .ifPresentOrElse(
              ServerVersion::requireSupported,
              () -> LOG.info("The search cluster does not show its version to this login."));
      accepted = true;
    }
  }

  /** Like {@link #requireSupportedVersion}, but leaves an unavailable cluster to a later call. */
  public void requireSupportedVersionIfAvailable() {
    try {
      requireSupportedVersion();
    } catch (IOException e) {
      LOG.info("The search cluster's version will be checked before the first write.");
    }
  }

  private static ServerVersion parseVersion(JsonNode node) {
    // Only Elasticsearch has a build flavor.
    return new ServerVersion(
        node.has("build_flavor") ? ServerProduct.ELASTICSEARCH : ServerProduct.OPENSEARCH,
        node.path("version").asText());
  }
}
