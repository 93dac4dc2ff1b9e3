package io.wakeline.admin.verify;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.sink.elasticsearch.admin.DocumentRenderer;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the sources that the sink sends for one page of rows with those that the index stores,
 * allowing for the index's {@code _source} filter and its ingest pipelines.
 */
public final class DocumentSourceComparator {
  /** Treats 1.0 and 1.00 as equal, since an index may contain either form. */
  private static final Comparator<JsonNode> NUMERIC_VALUE_COMPARATOR =
      (a, b) ->
          a.isNumber() && b.isNumber()
              ? a.decimalValue().compareTo(b.decimalValue())
              : a.equals(b) ? 0 : 1;

  private final SearchGateway search;
  private final TableIndex index;
  private final Consumer<DocumentDifference> listener;

  /** The documents that are queued for the ingest pipeline simulation. */
  private final List<PendingDocument> pendingDocuments = new ArrayList<>();

  private record PendingDocument(
      String documentId,
      String rowPosition,
      JsonNode sentSource,
      @Nullable JsonNode storedSource) {}

  public DocumentSourceComparator(
      SearchGateway search, TableIndex index, Consumer<DocumentDifference> listener) {
    this.search = search;
    this.index = index;
    this.listener = listener;
  }

  /**
   * Compares one row with its document.
   *
   * @param sentSource null if the row has no document that could match
   * @param storedSource null if the index lacks the document
   */
  public void compareDocument(
      String documentId,
      String rowPosition,
      byte @Nullable [] sentSource,
      @Nullable JsonNode storedSource) {
    if (sentSource == null) {
      listener.accept(
          new DocumentDifference(
              storedSource == null
                  ? DocumentDifference.Kind.MISSING
                  : DocumentDifference.Kind.DIFFERENT,
              documentId,
              rowPosition));
      return;
    }
    PendingDocument document =
        new PendingDocument(
            documentId, rowPosition, DocumentRenderer.parseSource(sentSource), storedSource);
    if (!index.hasIngestPipelines()) {
      reportDifference(document, document.sentSource(), List.of());
    } else {
      pendingDocuments.add(document);
    }
  }

  /** Simulates the ingest pipelines for the queued documents and compares the results. */
  public void comparePendingDocuments() {
    Map<String, JsonNode> sentSources = new LinkedHashMap<>();
    pendingDocuments.forEach(
        document -> sentSources.put(document.documentId(), document.sentSource()));
    // A field that differs between two runs, such as the time of ingestion, cannot be compared.
    Map<String, JsonNode> firstRun =
        search.callWithClient(client -> index.simulatePipelines(sentSources));
    Map<String, JsonNode> secondRun =
        search.callWithClient(client -> index.simulatePipelines(sentSources));
    for (PendingDocument document : pendingDocuments) {
      JsonNode expected = firstRun.get(document.documentId());
      if (expected != null) {
        reportDifference(
            document,
            expected,
            findDifferentFields(expected, secondRun.getOrDefault(document.documentId(), expected)));
      } else if (document.storedSource() != null) {
        listener.accept(
            new DocumentDifference(
                DocumentDifference.Kind.EXTRA, document.documentId(), document.rowPosition()));
      }
    }
  }

  private void reportDifference(
      PendingDocument document, JsonNode expected, List<String> ignoredFields) {
    if (document.storedSource() == null) {
      listener.accept(
          new DocumentDifference(
              DocumentDifference.Kind.MISSING, document.documentId(), document.rowPosition()));
      return;
    }
    List<String> fields =
        new ArrayList<>(
            findDifferentFields(
                index.filterSource(expected), index.filterSource(document.storedSource())));
    fields.removeAll(ignoredFields);
    if (!fields.isEmpty() || expected.isMissingNode()) {
      listener.accept(
          new DocumentDifference(
              DocumentDifference.Kind.DIFFERENT,
              document.documentId(),
              document.rowPosition(),
              fields));
    }
  }

  private static List<String> findDifferentFields(JsonNode expected, JsonNode actual) {
    if (expected.equals(NUMERIC_VALUE_COMPARATOR, actual)) {
      return List.of();
    }
    return Stream.concat(expected.propertyStream(), actual.propertyStream())
        .map(Map.Entry::getKey)
        .filter(name -> !expected.path(name).equals(NUMERIC_VALUE_COMPARATOR, actual.path(name)))
        .distinct()
        .sorted()
        .toList();
  }
}
