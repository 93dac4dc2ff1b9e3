package io.wakeline.admin.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.admin.client.IndexFeatureChecker;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.status.DiagnosticResult;
import io.wakeline.sink.elasticsearch.admin.SearchAdmin;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks the search cluster's version, and that each index accepts writes. */
public final class SearchChecks implements DiagnosticChecks {
  private static final String SUBJECT = "elasticsearch";

  private final SearchGatewayPool searchGateways;
  private final PipelineLoader pipelineLoader;
  private final IndexFeatureChecker featureChecker;

  public SearchChecks(
      SearchGatewayPool searchGateways,
      PipelineLoader pipelineLoader,
      IndexFeatureChecker featureChecker) {
    this.featureChecker = featureChecker;
    this.searchGateways = searchGateways;
    this.pipelineLoader = pipelineLoader;
  }

  @Override
  public String getSubject() {
    return SUBJECT;
  }

  @Override
  public void runChecks(Consumer<DiagnosticResult> resultConsumer) {
    SearchGateway search = searchGateways.getConfiguredGateway();
    resultConsumer.accept(
        ServerVersionCheck.checkVersion(SUBJECT, search.callWithClient(SearchAdmin::fetchVersion)));
    search.ping();
    for (TablePipeline pipeline : pipelineLoader.loadPipelines().listPipelinesWithTopics()) {
      if (!pipeline.hasIndex()) {
        continue;
      }
      try {
        checkFeatures(resultConsumer, pipeline);
        searchGateways.getGateway(pipeline).findIndex(pipeline.table()).stream()
            .flatMap(index -> index.listConcreteIndices().stream())
            .forEach(index -> checkIndex(resultConsumer, index.getName(), index.getSettings()));
      } catch (AdminException e) {
        resultConsumer.accept(
            DiagnosticResult.ofProblem(
                "index of " + pipeline.table(), SearchGateway.requireAmbiguousIndex(e), ""));
      }
    }
  }

  private void checkIndex(
      Consumer<DiagnosticResult> resultConsumer, String indexName, JsonNode settings) {
    settings
        .path("blocks")
        .properties()
        .forEach(
            block -> {
              if (block.getValue().asBoolean()) {
                resultConsumer.accept(
                    DiagnosticResult.ofProblem(
                        "index " + indexName,
                        "It has a " + block.getKey() + " block, so the sink waits.",
                        "Free disk space if it is short, and set index.blocks."
                            + block.getKey()
                            + " to null."));
              }
            });
    if (settings.path("refresh_interval").asText().equals("-1")) {
      resultConsumer.accept(
          DiagnosticResult.ofWarning(
              "index " + indexName,
              "Its refresh_interval is -1, so documents are searchable only at the sink's checkpoints.",
              "Set index.refresh_interval to null."));
    }
  }

  private void checkFeatures(Consumer<DiagnosticResult> resultConsumer, TablePipeline pipeline) {
    Optional<String> missingFeatures;
    try {
      missingFeatures = featureChecker.describeMissingFeatures(pipeline);
    } catch (AdminException e) {
      // The other checks report an unreachable server and an unreadable table, and a dropped table
      // has no features.
      return;
    }
    missingFeatures.ifPresent(
        text ->
            resultConsumer.accept(
                DiagnosticResult.ofWarning(
                    "index of " + pipeline.table(), text, "./cdc reindex " + pipeline.table())));
  }
}
