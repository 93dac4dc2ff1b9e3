package io.wakeline.admin.verify;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.token.TokenRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares a token range of a table with its index in one pass. Candidate differences are confirmed
 * in batches, which bounds memory use.
 */
final class TableVerifier {
  /**
   * The approximate limit on the total length of the document IDs and row positions in a batch of
   * candidates.
   */
  private static final int MAX_BATCH_CHARACTERS = 8 << 20;

  private static final int OVERHEAD_CHARACTERS = 40;

  private @Nullable TableIndexComparator documentIdComparator;

  private final CassandraGateway cassandra;
  private final TableRowReaderFactory rowReaders;
  private final SearchGateway search;
  private final DifferenceRechecker rechecker;
  private final VerificationRequest request;
  private final TablePipeline pipeline;
  private final ProgressListener progressListener;

  TableVerifier(
      CassandraGateway cassandra,
      TableRowReaderFactory rowReaders,
      SearchGateway search,
      DifferenceRechecker rechecker,
      VerificationRequest request) {
    this.cassandra = cassandra;
    this.rowReaders = rowReaders;
    this.search = search;
    this.rechecker = rechecker;
    this.request = request;
    this.pipeline = request.pipeline();
    this.progressListener = request.progressListener();
  }

  /** Passes every difference to {@code differenceConsumer}, and returns the range's row count. */
  long findDifferences(Consumer<DocumentDifference> differenceConsumer) {
    if (search.findIndex(pipeline.table()).isEmpty()
        && rechecker.isPipelineRunning(pipeline, PipelineStage.SINK)) {
      awaitSinkWatermark();
    }
    try (ProgressIndicator progress = progressListener.startPhase("Comparing")) {
      VerificationPass pass = new VerificationPass(progress, differenceConsumer);
      TokenRange range = request.tokenRange();
      createComparator().compareRange(range.getFirstToken(), range.getLastToken(), pass);
      pass.finishPass();
      return pass.rowCount;
    }
  }

  void awaitSinkWatermark() {
    rechecker.awaitWatermark(request, PipelineStage.SINK);
  }

  /**
   * Returns the key of the row whose document would have {@code documentId}, or empty if that ID
   * encodes no key.
   */
  Optional<RowKey> parseRowKey(String documentId) {
    if (documentIdComparator == null) {
      documentIdComparator = createComparator();
    }
    try {
      RowKey key = cassandra.createKeyParser(pipeline.table()).parseDocumentId(documentId);
      return documentIdComparator.getDocumentId(key).equals(documentId)
          ? Optional.of(key)
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /**
   * Creates a new comparator for each comparison, since the table may gain columns and the index
   * may gain mappings.
   */
  private TableIndexComparator createComparator() {
    return new TableIndexComparator(
        rowReaders.openReader(pipeline), search, requireIndex(), request.pageThrottle());
  }

  /** Returns whether a document without a row position belongs to the requested token range. */
  private boolean isInTokenRange(String documentId) {
    long token = parseRowKey(documentId).map(RowKey::token).orElse(Long.MIN_VALUE);
    return request.tokenRange().getFirstToken() <= token
        && token <= request.tokenRange().getLastToken();
  }

  private TableIndex requireIndex() {
    return search
        .findIndex(pipeline.table())
        .orElseThrow(
            () ->
                new AdminException(
                    ErrorKind.FAILED,
                    "%s has no index, so any rows are missing. A running sink makes it at the first row. See: ./cdc status %1$s"
                        .formatted(pipeline.table())));
  }

  private final class VerificationPass implements TableIndexComparator.DifferenceListener {
    private final ProgressIndicator progress;
    private final Consumer<DocumentDifference> differenceConsumer;
    private final TableIndex index = requireIndex();

    /**
     * The IDs of documents without a row position, which a range comparison cannot find. An ID is
     * removed when a row with that ID is read.
     */
    private final Set<String> unmatchedDocumentIds;

    private final List<DocumentDifference> candidates = new ArrayList<>();
    private long batchCharacterCount;
    private long rowCount;
    private final RecheckGuard recheckGuard =
        new RecheckGuard(rechecker, request, PipelineStage.SINK);

    VerificationPass(ProgressIndicator progress, Consumer<DocumentDifference> differenceConsumer) {
      this.progress = progress;
      this.differenceConsumer = differenceConsumer;
      List<String> unmanagedIds =
          search.callWithClient(
              client -> {
                index.refreshIndex();
                return index.findUnmanagedDocumentIds();
              });
      // In an index shared by several tables, unmanaged documents are attributed to the first
      // table.
      this.unmatchedDocumentIds = new HashSet<>(index.isOwner() ? unmanagedIds : List.of());
      if (unmatchedDocumentIds.size() == TableIndex.MAX_IDS) {
        progressListener.onNotice(
            "Of the documents that the sink did not write, only the first %,d are checked for being extra. Run again after a repair."
                .formatted(TableIndex.MAX_IDS));
      }
    }

    @Override
    public void onCandidate(DocumentDifference difference) {
      candidates.add(difference);
      batchCharacterCount +=
          OVERHEAD_CHARACTERS
              + difference.documentId().length()
              + String.valueOf(difference.rowPosition()).length();
      if (batchCharacterCount >= MAX_BATCH_CHARACTERS) {
        reportBatch();
      }
    }

    @Override
    public void onPageCompleted(Iterable<String> documentIds, int pageRowCount, long token) {
      documentIds.forEach(unmatchedDocumentIds::remove);
      rowCount += pageRowCount;
      progress.showProgress(0.5 + token / 0x1p64, UnitFormat.formatCount(rowCount, "row"));
    }

    void finishPass() {
      unmatchedDocumentIds.removeIf(documentId -> !isInTokenRange(documentId));
      unmatchedDocumentIds.forEach(
          documentId ->
              candidates.add(
                  new DocumentDifference(DocumentDifference.Kind.EXTRA, documentId, null)));
      if (!candidates.isEmpty()) {
        reportBatch();
      }
    }

    private void reportBatch() {
      progress.hide();
      List<DocumentDifference> differences = new ArrayList<>(confirmCandidates());
      candidates.stream()
          .filter(candidate -> candidate.rowPosition() == null)
          .forEach(differences::add);
      Set<String> unmanagedIds =
          filterUnmanagedIds(differences.stream().map(DocumentDifference::documentId).toList());
      for (DocumentDifference difference : differences) {
        boolean isUnmanaged = unmanagedIds.contains(difference.documentId());
        if (difference.kind() == DocumentDifference.Kind.MISSING && isUnmanaged) {
          differenceConsumer.accept(
              new DocumentDifference(
                  DocumentDifference.Kind.DIFFERENT,
                  difference.documentId(),
                  difference.rowPosition()));
        } else if (difference.rowPosition() != null || isUnmanaged) {
          differenceConsumer.accept(difference);
        }
      }
      candidates.clear();
      batchCharacterCount = 0;
    }

    private Set<String> filterUnmanagedIds(List<String> documentIds) {
      Set<String> unmanagedIds = new HashSet<>();
      for (int startIndex = 0; startIndex < documentIds.size(); startIndex += TableIndex.MAX_IDS) {
        List<String> idBatch =
            documentIds.subList(
                startIndex, Math.min(documentIds.size(), startIndex + TableIndex.MAX_IDS));
        unmanagedIds.addAll(
            search.callWithClient(client -> index.filterUnmanagedDocumentIds(idBatch)));
      }
      return unmanagedIds;
    }

    private List<DocumentDifference> confirmCandidates() {
      return recheckGuard.confirmCandidates(
          candidates,
          rowPositions -> DifferenceRechecker.comparePositions(createComparator(), rowPositions));
    }
  }
}
