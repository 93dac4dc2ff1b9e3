package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.http.HttpStatus;
import org.elasticsearch.client.Request;

/**
 * Has the server check the settings, mappings and ingest pipeline of a definition, without changing
 * anything.
 */
public final class IndexOptionsChecker {
  /**
   * The server sees the options without the sink's own mappings, so other errors, such as an alias
   * of an unknown field, may not occur in the index.
   */
  private static final Pattern DEFINITE_ERROR =
      Pattern.compile(
          "No handler for type|The mapper type|unknown (parameter|setting)|unsupported parameters|has not been configured|Failed to parse value|failed to find (filter|tokenizer|char_filter)|Unknown (filter|tokenizer|analyzer) type");

  private final SearchClient searchClient;

  public IndexOptionsChecker(SearchClient searchClient) {
    this.searchClient = searchClient;
  }

  /** Returns the errors of {@code index}. A check that the login may not request is skipped. */
  public List<DefinitionError> checkOptions(IndexDefinition index, SourceLines sourceLines)
      throws IOException {
    List<DefinitionError> errors = new ArrayList<>();
    Optional<String> settingsError =
        index.settings().isEmpty()
            ? Optional.empty()
            : simulateIndex(index.settings(), JsonBuffer.MAPPER.createObjectNode());
    settingsError.ifPresent(
        message -> errors.add(sourceLines.createError(List.of("index", "settings"), message)));
    if (settingsError.isEmpty() && !index.mappings().isEmpty()) {
      simulateIndex(index.settings(), index.mappings())
          .ifPresent(
              message ->
                  errors.add(sourceLines.createError(List.of("index", "mappings"), message)));
    }
    String pipeline = index.pipeline();
    if (pipeline != null && isPipelineMissing(pipeline)) {
      errors.add(
          sourceLines.createError(
              List.of("index", "pipeline"),
              "The search cluster has no ingest pipeline " + pipeline + ". Create it first."));
    }
    return errors;
  }

  private Optional<String> simulateIndex(ObjectNode settings, ObjectNode mappings)
      throws IOException {
    // The highest priority avoids a conflict with the cluster's own templates.
    ObjectNode template = JsonBuffer.MAPPER.createObjectNode().put("priority", Integer.MAX_VALUE);
    template.putArray("index_patterns").add("wakeline-plan");
    template.putObject("template").<ObjectNode>set("settings", settings).set("mappings", mappings);
    Request request = new Request("POST", "/_index_template/_simulate");
    request.addParameter("ignore", "400,403,404,405");
    return ReplicaBalanceRule.executeRequest(searchClient, request, template, "/template/settings")
        .path("error")
        .findValuesAsText("reason")
        .stream()
        .filter(reason -> DEFINITE_ERROR.matcher(reason).find())
        .min(Comparator.comparingInt(String::length))
        .map(reason -> "The search cluster refuses this: " + reason);
  }

  private boolean isPipelineMissing(String pipeline) throws IOException {
    Request request =
        new Request(
            "GET",
            "/_ingest/pipeline/"
                + URLEncoder.encode(pipeline, StandardCharsets.UTF_8).replace("+", "%20"));
    request.addParameter("ignore", "400,403,404");
    return searchClient.getRestClient().performRequest(request).getStatusLine().getStatusCode()
        == HttpStatus.SC_NOT_FOUND;
  }
}
