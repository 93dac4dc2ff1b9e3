package io.wakeline.admin.verify;

import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.TableRowReader;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.verify.IndexPageComparison.ExpectedDocument;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.encode.UnconvertibleValueException;
import io.wakeline.position.PositionRange;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.definition.InvalidDefinitionException;
import io.wakeline.sink.elasticsearch.admin.DocumentRenderer;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.MalformedEventException;
import io.wakeline.sink.spi.RowTransform;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table with its index once. Each page of rows covers a range of row positions and is
 * compared with the documents in that range, so only a few pages are in memory. Under concurrent
 * writes, the reported differences are only candidates.
 */
final class TableIndexComparator {
  /** Receives the results of a comparison. */
  interface DifferenceListener {
    void onCandidate(DocumentDifference difference);

    /**
     * Receives the expected {@code documentIds} of a page. All tokens before {@code token} have
     * been compared.
     */
    default void onPageCompleted(Iterable<String> documentIds, int rowCount, long token) {}
  }

  private final TableRowReader rowReader;
  private final EventEncoder encoder;
  private final SearchGateway search;
  private final TableIndex index;
  private final IntConsumer pageThrottle;
  private @Nullable DocumentRenderer renderer;
  private @Nullable RowTransform transform;
  private String pageStartPosition = "";

  TableIndexComparator(
      TableRowReader rowReader, SearchGateway search, TableIndex index, IntConsumer pageThrottle) {
    if (search.getSettings().documentOptions().isAppendOnly()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "With keyIgnore, the index is a log of events, and has no rows to compare.");
    }
    this.rowReader = rowReader;
    this.encoder = rowReader.getEncoder();
    this.search = search;
    this.index = index;
    this.pageThrottle = pageThrottle;
  }

  /** Compares the rows from {@code firstToken} to {@code lastToken}, both inclusive. */
  void compareRange(long firstToken, long lastToken, DifferenceListener listener) {
    PositionRange fullRange = RowPositionEncoder.encodeTokenRange(firstToken, lastToken);
    pageStartPosition = fullRange.from();
    try (PageComparisonQueue queue = new PageComparisonQueue(listener::onCandidate)) {
      rowReader.readTokenRange(
          firstToken,
          lastToken,
          (rows, hasValues, isLast) -> {
            if (isLast || !rows.isEmpty()) {
              RowKey lastKey = isLast ? null : rows.get(rows.size() - 1).key();
              String pageEndPosition =
                  lastKey == null
                      ? fullRange.to()
                      : RowPositionEncoder.getBoundAfter(rowReader.encodeRowPosition(lastKey));
              Map<String, ExpectedDocument> expected = buildExpectedDocuments(rows, hasValues);
              int rowCount = rows.size();
              long endToken = lastKey == null ? lastToken : lastKey.token();
              queue.submitPage(
                  new IndexPageComparison(
                      search,
                      index,
                      new PositionRange(pageStartPosition, pageEndPosition),
                      expected),
                  () -> listener.onPageCompleted(expected.keySet(), rowCount, endToken));
              pageStartPosition = pageEndPosition;
              pageThrottle.accept(rowCount);
            }
          });
      queue.completeAllPages();
    }
  }

  /** Returns the ID of the document that a delete of {@code key} would remove. */
  String getDocumentId(RowKey key) {
    byte[] encodedKey = encoder.encodeKey(key.partitionKeyParts(), key.clustering());
    return getOrCreateRenderer(encodedKey)
        .computeId(Objects.requireNonNull(shapeRow(encodedKey, null).key()), null);
  }

  private Map<String, ExpectedDocument> buildExpectedDocuments(
      List<StoredRow> rows, boolean hasValues) {
    Map<String, ExpectedDocument> expected = new LinkedHashMap<>();
    for (StoredRow row : rows) {
      RowKey key = row.key();
      String rowPosition = rowReader.encodeRowPosition(key);
      try {
        byte[] encodedKey = encoder.encodeKey(key.partitionKeyParts(), key.clustering());
        byte[] value =
            hasValues
                ? encoder.encodeValue(key.partitionKeyParts(), key.clustering(), row.values())
                : null;
        DocumentRenderer documentRenderer = getOrCreateRenderer(encodedKey);
        RowTransform.TransformedRow shapedRow = shapeRow(encodedKey, value);
        if (shapedRow.isOmitted()) {
          continue;
        }
        encodedKey = Objects.requireNonNull(shapedRow.key());
        value = shapedRow.value();
        expected.put(
            documentRenderer.computeId(encodedKey, value),
            new ExpectedDocument(
                rowPosition,
                documentRenderer.locateDocument(encodedKey),
                value == null ? null : documentRenderer.renderSource(encodedKey, value)));
      } catch (UnconvertibleValueException | MalformedEventException e) {
        // The pipeline dead-letters such a row too, so the index has no document for it.
        expected.put(
            "(a row that cannot be converted, at " + rowPosition + ")",
            new ExpectedDocument(
                rowPosition, new DocumentRenderer.ExpectedLocation("", null), null));
      }
    }
    return expected;
  }

  /** Applies the definition's filter and fields. Call it after {@link #getOrCreateRenderer}. */
  private RowTransform.TransformedRow shapeRow(byte[] key, byte @Nullable [] value) {
    RowTransform.TransformedRow row = Objects.requireNonNull(transform).transformRow(key, value);
    if (row.failure() != null) {
      throw new MalformedEventException(row.failure());
    }
    return row;
  }

  /**
   * Returns the document renderer. For the {@code json} format, the key schema is inferred from the
   * first {@code key}, as in the sink.
   */
  private DocumentRenderer getOrCreateRenderer(byte[] key) {
    if (renderer == null) {
      DataTopicSchema schema =
          rowReader.getFormat() == OutputFormat.JSON
              ? DataTopicSchema.fromSingleRecord(encoder.createValueSchema(), true, key)
              : DataTopicSchema.fromKeyValue(
                  encoder.createKeySchema(),
                  encoder.createValueSchema(),
                  rowReader.getFormat() == OutputFormat.KEY_VALUE_JSON);
      try {
        transform = index.compileTransform(schema);
      } catch (InvalidDefinitionException e) {
        throw new AdminException(ErrorKind.INVALID_INPUT, String.valueOf(e.getMessage()));
      }
      renderer = index.createRenderer(transform.getOutputSchema());
    }
    return renderer;
  }
}
