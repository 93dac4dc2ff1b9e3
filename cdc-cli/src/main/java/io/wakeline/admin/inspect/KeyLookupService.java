package io.wakeline.admin.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReader;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.verify.DocumentDifference;
import io.wakeline.admin.verify.DocumentSourceComparator;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.IndexedDocument;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares one row with its document, by the rules of {@code verify}. */
public final class KeyLookupService {
  private final CassandraGateway cassandra;
  private final TableRowReaderFactory rowReaders;
  private final SearchGatewayPool searchGateways;
  private final ColumnVisibilityResolver visibilityResolver;

  private record Verdict(
      KeyLookup.Outcome outcome, List<String> differentFields, @Nullable String note) {
    Verdict(KeyLookup.Outcome outcome, @Nullable String note) {
      this(outcome, List.of(), note);
    }
  }

  public KeyLookupService(
      CassandraGateway cassandra,
      TableRowReaderFactory rowReaders,
      SearchGatewayPool searchGateways,
      ColumnVisibilityResolver visibilityResolver) {
    this.cassandra = cassandra;
    this.rowReaders = rowReaders;
    this.searchGateways = searchGateways;
    this.visibilityResolver = visibilityResolver;
  }

  /**
   * Looks up the row with {@code keyValues}, one for each primary key column. The values of the
   * partition key alone select the partition's first row.
   */
  public KeyLookup lookUpKey(TablePipeline pipeline, List<String> keyValues) {
    RowKey requestedKey = parseKey(pipeline.table(), keyValues);
    FieldAligner aligner =
        new FieldAligner(cassandra, pipeline, visibilityResolver.resolveVisibility(pipeline));
    SearchGateway search = searchGateways.getGateway(pipeline);
    TableIndex index = requireIndex(pipeline, search);
    TableRowReader reader = rowReaders.openReader(pipeline);
    Optional<StoredRow> row = reader.readRow(requestedKey);
    RowKey key = row.map(StoredRow::key).orElse(requestedKey);
    RenderedRow expected =
        RenderedRow.from(reader, index, key, row.map(StoredRow::values).orElse(null));
    List<IndexedDocument> documents =
        search.callWithClient(
            client -> {
              index.refreshIndex();
              return index.findDocumentsById(expected.documentId());
            });
    // With columns in the index name or the routing, a copy can exist in the wrong location.
    IndexedDocument stored =
        documents.stream().max(Comparator.comparing(expected.location()::contains)).orElse(null);
    Verdict verdict =
        expected.source() == null
            ? judgeWithoutSource(row.isPresent(), expected, stored)
            : compareSources(search, index, reader.encodeRowPosition(key), expected, stored);
    return new KeyLookup(
        verdict.outcome(),
        expected.documentId(),
        stored == null ? expected.location().index() : stored.index(),
        stored == null ? null : String.valueOf(stored.version()),
        documents.size() > 1
            ? documents.size() + " documents have this id; expected 1."
            : verdict.note(),
        aligner.alignFields(
            row.map(it -> aligner.formatRow(it, reader.getEncoder().getValueColumns()))
                .orElse(Map.of()),
            expected.parseSource(),
            stored == null ? MissingNode.getInstance() : getSource(stored),
            verdict.differentFields()));
  }

  private RowKey parseKey(CassandraTableName table, List<String> keyValues) {
    try {
      return cassandra.createKeyParser(table).parseKeyValues(keyValues);
    } catch (IllegalArgumentException e) {
      throw new AdminException(ErrorKind.INVALID_INPUT, String.valueOf(e.getMessage()), e);
    }
  }

  private static TableIndex requireIndex(TablePipeline pipeline, SearchGateway search) {
    if (!pipeline.hasIndex() || search.getSettings().documentOptions().isAppendOnly()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          pipeline.table()
              + " has index: false, or a sink with keyIgnore, so a key has no document to compare.");
    }
    return search
        .findIndex(pipeline.table())
        .orElseGet(
            () ->
                search.callWithClient(
                    client -> client.describeAbsentIndex(pipeline.table().toSinkName())));
  }

  private static Verdict judgeWithoutSource(
      boolean hasRow, RenderedRow expected, @Nullable IndexedDocument stored) {
    String note =
        hasRow
            ? Objects.requireNonNullElse(expected.failure(), "The index's filter omits this row.")
            : null;
    if (stored != null) {
      return new Verdict(KeyLookup.Outcome.EXTRA, note);
    } else if (expected.failure() != null) {
      return new Verdict(KeyLookup.Outcome.MISSING, note);
    }
    return new Verdict(hasRow ? KeyLookup.Outcome.OMITTED : KeyLookup.Outcome.ABSENT, note);
  }

  private static Verdict compareSources(
      SearchGateway search,
      TableIndex index,
      String rowPosition,
      RenderedRow expected,
      @Nullable IndexedDocument stored) {
    if (stored != null && !expected.location().contains(stored)) {
      return new Verdict(
          KeyLookup.Outcome.DIFFERENT,
          "The document is in the wrong index or has the wrong routing.");
    }
    List<DocumentDifference> differences = new ArrayList<>();
    DocumentSourceComparator comparator =
        new DocumentSourceComparator(
            search, index.selectConcreteIndex(expected.location().index()), differences::add);
    comparator.compareDocument(
        expected.documentId(),
        rowPosition,
        expected.source(),
        stored == null ? null : getSource(stored));
    comparator.comparePendingDocuments();
    String pipelineNote = "The index's ingest pipeline drops this row.";
    if (stored == null) {
      return differences.isEmpty()
          ? new Verdict(KeyLookup.Outcome.OMITTED, pipelineNote)
          : new Verdict(KeyLookup.Outcome.MISSING, null);
    } else if (differences.stream().anyMatch(it -> it.kind() == DocumentDifference.Kind.EXTRA)) {
      return new Verdict(KeyLookup.Outcome.EXTRA, pipelineNote);
    }
    boolean isWrittenBySink = stored.rowPosition().equals(rowPosition);
    return new Verdict(
        differences.isEmpty() && isWrittenBySink
            ? KeyLookup.Outcome.EQUAL
            : KeyLookup.Outcome.DIFFERENT,
        differences.stream().flatMap(difference -> difference.fields().stream()).toList(),
        isWrittenBySink
            ? null
            : "The document lacks the row's position, so the sink did not write it.");
  }

  private static JsonNode getSource(IndexedDocument document) {
    return Objects.requireNonNullElse(document.source(), MissingNode.getInstance());
  }
}
