package io.wakeline.admin.verify;

import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.SignalSender;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.token.TokenRange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Compares a table with its row topic, applied by key, and repairs the differences on request.
 *
 * <p>The topic is read first and the table second. A write in between makes a key a candidate, and
 * candidates are confirmed in batches by the {@link DifferenceRechecker}.
 */
public final class RowTopicVerifier implements TargetVerifier {
  private static final long MAX_JOIN_HEAP_BYTES = 32 << 20;
  private static final int MAX_BATCH_CHARACTERS = 4 << 20;
  private static final int PROGRESS_ROW_COUNT = 1000;

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final RowTopicGateway rowTopics;
  private final TableRowReaderFactory rowReaders;
  private final DifferenceRechecker rechecker;
  private final SignalSender signalSender;

  public RowTopicVerifier(
      PulsarGateway pulsar,
      TopicAdmin topicAdmin,
      RowTopicGateway rowTopics,
      TableRowReaderFactory rowReaders,
      DifferenceRechecker rechecker,
      SignalSender signalSender) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.rowTopics = rowTopics;
    this.rowReaders = rowReaders;
    this.rechecker = rechecker;
    this.signalSender = signalSender;
  }

  /** A row topic has no order by token, so {@code request} must cover the whole ring. */
  @Override
  public VerificationResult verifyTable(
      VerificationRequest request, Consumer<DocumentDifference> differenceConsumer) {
    request.pipeline().requireRowTopic();
    return new VerificationPass(request, differenceConsumer).compareRows();
  }

  @Override
  public VerificationResult planRepair(
      VerificationRequest request,
      ResyncSignal repairSignal,
      Consumer<DocumentDifference> differenceConsumer) {
    return verifyTable(
        request,
        differenceConsumer.andThen(
            difference ->
                Optional.ofNullable(difference.rowPosition())
                    .map(RowPositionEncoder::decodeToken)
                    .ifPresent(repairSignal::addToken)));
  }

  @Override
  public VerificationResult repairTable(
      VerificationRequest request,
      ResyncSignal repairSignal,
      Consumer<DocumentDifference> differenceConsumer) {
    // A resync does not repeat a row that the function's store has.
    rowTopics.requestRepair(request.pipeline());
    signalSender.sendResync(request.pipeline(), repairSignal);
    rechecker.awaitWatermark(request, PipelineStage.ROW_FUNCTION);
    return verifyTable(request, differenceConsumer);
  }

  /** The state of one call of {@code verifyTable}. */
  private final class VerificationPass {
    private final VerificationRequest request;
    private final TablePipeline pipeline;
    private final Consumer<DocumentDifference> differenceConsumer;
    private final RowTopicScanner topicScanner;
    private final List<Long> initialCompactedLedgerIds;
    private final Map<DocumentDifference.Kind, Long> countsByKind =
        new EnumMap<>(DocumentDifference.Kind.class);
    private final List<RowPair> candidates = new ArrayList<>();
    private final RecheckGuard recheckGuard;
    private Map<String, MessagePosition> scannedPositions = Map.of();
    private long batchCharacterCount;
    private long rowCount;

    VerificationPass(VerificationRequest request, Consumer<DocumentDifference> differenceConsumer) {
      this.request = request;
      this.pipeline = request.pipeline();
      this.differenceConsumer = differenceConsumer;
      this.topicScanner = new RowTopicScanner(pulsar, topicAdmin, pipeline.getRowTopic());
      this.initialCompactedLedgerIds = rowTopics.listCompactedLedgerIds(pipeline);
      this.recheckGuard = new RecheckGuard(rechecker, request, PipelineStage.ROW_FUNCTION);
    }

    VerificationResult compareRows() {
      Path temporaryDirectory = Path.of(System.getProperty("java.io.tmpdir"));
      try (SpillingRowJoin join = new SpillingRowJoin(temporaryDirectory, MAX_JOIN_HEAP_BYTES)) {
        readTopic(join);
        readTable(join);
        join.findUnequalPairs(this::addCandidate);
      }
      reportBatch();
      return new VerificationResult(rowCount, countsByKind);
    }

    private void readTopic(SpillingRowJoin join) {
      try (ProgressIndicator progress = request.progressListener().startPhase("Reading")) {
        progress.showWaiting("for the messages of " + pipeline.getRowTopic());
        scannedPositions = topicScanner.readMessages(Map.of(), join::addMessage);
      }
    }

    private void readTable(SpillingRowJoin join) {
      try (ProgressIndicator progress = request.progressListener().startPhase("Comparing")) {
        new TableRowScanner(rowReaders, pipeline)
            .readRows(
                TokenRange.FULL_RING,
                row -> {
                  join.addTableRow(row);
                  if (++rowCount % PROGRESS_ROW_COUNT == 0) {
                    progress.showProgress(
                        0.5 + RowPositionEncoder.decodeToken(row.rowPosition()) / 0x1p64,
                        UnitFormat.formatCount(rowCount, "row"));
                  }
                });
      }
    }

    private void addCandidate(RowPair pair) {
      if (pair.getAnyRow().rowPosition().isEmpty()) {
        // Another producer wrote this key, so no write to the table explains it.
        reportDifference(pair.toDifference());
        return;
      }
      candidates.add(pair);
      batchCharacterCount += pair.getAnyRow().countCharacters();
      if (batchCharacterCount >= MAX_BATCH_CHARACTERS) {
        reportBatch();
      }
    }

    private void reportBatch() {
      if (!candidates.isEmpty()) {
        recheckGuard
            .confirmCandidates(
                candidates.stream().map(RowPair::toDifference).toList(), this::comparePositions)
            .forEach(this::reportDifference);
      }
      candidates.clear();
      batchCharacterCount = 0;
    }

    private void reportDifference(DocumentDifference difference) {
      countsByKind.merge(difference.kind(), 1L, Long::sum);
      differenceConsumer.accept(difference);
    }

    /** Compares the present states of the candidates at {@code rowPositions}. */
    private List<DocumentDifference> comparePositions(Set<String> rowPositions) {
      Map<String, RowFingerprint> topicRows = new HashMap<>();
      Set<String> keys = new HashSet<>();
      for (RowPair candidate : candidates) {
        if (rowPositions.contains(candidate.getAnyRow().rowPosition())) {
          keys.add(candidate.getAnyRow().key());
          Optional.ofNullable(candidate.topicRow()).ifPresent(row -> topicRows.put(row.key(), row));
        }
      }
      if (keys.isEmpty()) {
        return List.of();
      }
      Map<String, RowFingerprint> tableRows = new HashMap<>();
      TableRowScanner tableScanner = new TableRowScanner(rowReaders, pipeline);
      for (TokenRange range : DifferenceRechecker.toTokenRanges(rowPositions)) {
        tableScanner.readRows(range, row -> applyByKey(row, keys, tableRows));
      }
      topicScanner.readMessages(scannedPositions, message -> applyByKey(message, keys, topicRows));
      if (!tableRows.keySet().containsAll(topicRows.keySet())
          && !rowTopics.listCompactedLedgerIds(pipeline).equals(initialCompactedLedgerIds)) {
        // A compaction may have dropped a delete whose row was read before it.
        Map<String, RowFingerprint> currentRows = new HashMap<>();
        topicScanner.readMessages(Map.of(), message -> applyByKey(message, keys, currentRows));
        topicRows.keySet().retainAll(currentRows.keySet());
      }
      return keys.stream()
          .map(key -> new RowPair(tableRows.get(key), topicRows.get(key)))
          .filter(pair -> !pair.isEqual())
          .map(RowPair::toDifference)
          .toList();
    }
  }

  private static void applyByKey(
      RowFingerprint row, Set<String> keys, Map<String, RowFingerprint> rowsByKey) {
    if (row.isDeleted()) {
      rowsByKey.remove(row.key());
    } else if (keys.contains(row.key())) {
      rowsByKey.put(row.key(), row);
    }
  }
}
