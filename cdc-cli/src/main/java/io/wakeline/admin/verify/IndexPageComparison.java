package io.wakeline.admin.verify;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.position.PositionRange;
import io.wakeline.sink.elasticsearch.admin.DocumentRenderer;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.IndexedDocument;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compares the documents that one page of rows should have with those that the index has in the
 * page's {@code range}.
 */
record IndexPageComparison(
    SearchGateway search,
    TableIndex index,
    PositionRange range,
    Map<String, ExpectedDocument> documentsById)
    implements PageComparisonQueue.PageComparison {
  @SuppressWarnings("ArrayRecordComponent") // Instances are never compared with equals.
  record ExpectedDocument(
      String rowPosition, DocumentRenderer.ExpectedLocation location, byte @Nullable [] source) {}

  @Override
  public void findDifferences(Consumer<DocumentDifference> listener) {
    Map<String, ExpectedDocument> expected = new LinkedHashMap<>(documentsById);
    // Each concrete index has its own ingest pipelines and source filter.
    Map<String, DocumentSourceComparator> comparatorsByIndex = new HashMap<>();
    Function<ExpectedDocument, DocumentSourceComparator> sourceComparator =
        row ->
            comparatorsByIndex.computeIfAbsent(
                row.location().index(),
                name ->
                    new DocumentSourceComparator(
                        search, index.selectConcreteIndex(name), listener));
    search.callWithClient(
        client -> {
          index.scanRange(
              range,
              expected.size(),
              document -> checkDocument(document, expected, sourceComparator, listener));
          return true;
        });
    expected.forEach(
        (documentId, row) ->
            sourceComparator
                .apply(row)
                .compareDocument(documentId, row.rowPosition(), row.source(), null));
    comparatorsByIndex.values().forEach(DocumentSourceComparator::comparePendingDocuments);
  }

  private static void checkDocument(
      IndexedDocument document,
      Map<String, ExpectedDocument> expected,
      Function<ExpectedDocument, DocumentSourceComparator> sourceComparator,
      Consumer<DocumentDifference> listener) {
    ExpectedDocument row = expected.get(document.id());
    // A document in another index or shard is extra, and its row may still have the right one.
    if (row == null || !row.location().contains(document)) {
      listener.accept(
          new DocumentDifference(
              DocumentDifference.Kind.EXTRA, document.id(), document.rowPosition()));
      return;
    }
    expected.remove(document.id());
    if (!row.rowPosition().equals(document.rowPosition())) {
      listener.accept(
          new DocumentDifference(
              DocumentDifference.Kind.DIFFERENT, document.id(), row.rowPosition()));
    } else {
      sourceComparator
          .apply(row)
          .compareDocument(
              document.id(),
              row.rowPosition(),
              row.source(),
              Objects.requireNonNullElse(document.source(), MissingNode.getInstance()));
    }
  }
}
