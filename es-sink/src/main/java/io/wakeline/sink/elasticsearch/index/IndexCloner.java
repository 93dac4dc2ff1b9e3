package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.apache.http.client.config.RequestConfig;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.RequestOptions;

/** Copies an index under another name, with hard links where the server's file system has them. */
final class IndexCloner {
  private static final Duration CLONE_TIMEOUT = Duration.ofMinutes(10);

  private final SearchClient searchClient;

  IndexCloner(SearchClient searchClient) {
    this.searchClient = searchClient;
  }

  /**
   * Replaces {@code cloneName} with a hidden clone of {@code source}, which has the same {@link
   * IndexMetadata#getId}. Nothing may write {@code source} during this call.
   */
  void cloneIndex(IndexMetadata source, String cloneName) throws IOException {
    searchClient.deleteIndex(cloneName);
    searchClient.executeRequest(
        SearchClient.createRequest("PUT", source.index(), "/_block/write"), null);
    try {
      requestClone(source.index(), cloneName);
    } finally {
      removeWriteBlock(source.index());
    }
    removeWriteBlock(cloneName);
    JsonNode description = searchClient.describeIndices(cloneName, null).path(cloneName);
    ObjectNode mappings = description.withObjectProperty("mappings").retain("_meta");
    mappings
        .withObject("/_meta/" + IndexDefinitionBuilder.META_KEY)
        .putObject("clone")
        .put("id", IndexMetadata.getDataId(description))
        .put("sourceId", IndexMetadata.getDataId(source.description()));
    searchClient.executeRequest(
        SearchClient.createRequest("PUT", cloneName, "/_mapping"), mappings);
  }

  private void requestClone(String index, String cloneName) throws IOException {
    Request request =
        SearchClient.createRequest(
            "POST", index, "/_clone/" + URLEncoder.encode(cloneName, StandardCharsets.UTF_8));
    request.addParameter("timeout", CLONE_TIMEOUT.toSeconds() + "s");
    request.setOptions(
        RequestOptions.DEFAULT.toBuilder()
            .setRequestConfig(
                RequestConfig.custom()
                    .setRedirectsEnabled(false)
                    .setSocketTimeout((int) CLONE_TIMEOUT.plusMinutes(1).toMillis())
                    .build()));
    ObjectNode body = JsonBuffer.MAPPER.createObjectNode();
    body.putObject("settings").put("index.hidden", true);
    if (!ReplicaBalanceRule.executeRequest(searchClient, request, body, "/settings")
        .path("shards_acknowledged")
        .asBoolean()) {
      throw new IOException(
          "The shards of %s, a clone of %s, did not start within %d minutes."
              .formatted(cloneName, index, CLONE_TIMEOUT.toMinutes()));
    }
  }

  private void removeWriteBlock(String index) throws IOException {
    searchClient.updateSettings(
        index, JsonBuffer.MAPPER.createObjectNode().putNull("blocks.write"));
  }
}
