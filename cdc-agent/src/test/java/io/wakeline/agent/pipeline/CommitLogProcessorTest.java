package io.wakeline.agent.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.agent.commitlog.FakeCommitLog;
import io.wakeline.protocol.LogFrame;
import io.wakeline.protocol.ReadScope;
import io.wakeline.protocol.SourceInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitLogProcessorTest {
  @TempDir Path tempDirectory;
  private FakeCassandraNode node;

  @BeforeEach
  void startWithOneTable() throws IOException {
    node = new FakeCassandraNode(tempDirectory);
    node.createTable("t", true);
    node.runForSeconds(2);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED");
  }

  @AfterEach
  void assertNoFrameSequenceGaps() {
    for (String table : List.of("t", "u")) {
      long nextSequence = 0;
      for (LogFrame frame : node.topics.getFrames(table, 0)) {
        assertThat(frame.getSourceInfo().getFrameSequence().getSequenceNumber())
            .isLessThanOrEqualTo(nextSequence);
        nextSequence = frame.getSourceInfo().getFrameSequence().getSequenceNumber() + 1;
      }
    }
  }

  @Test
  void startsANewTableWithCreatedEvenBeforeAHeartbeat() {
    assertThat(node.topics.getFrames("t", 0).get(0).getEntries()).hasSize(1);
  }

  @Test
  void publishesOnlyWritesMadeWithCdcEnabled() throws IOException {
    node.createTable("u", false);
    node.writeAndSync("u", "before");
    node.truncateTable("u");
    node.alterTable("u", true);
    node.runForSeconds(1);
    node.writeAndSync("u", "during");
    node.alterTable("u", false);
    node.writeAndSync("u", "after");
    node.runForSeconds(2);

    assertThat(getPublishedEntries("u")).containsExactly("during");
    assertThat(getLastSourceInfo("u").getSchemaFingerprint())
        .isNotEqualTo(getFirstSourceInfo("u").getSchemaFingerprint());
  }

  @Test
  void preservesOrderOfTruncatesAndCdcTogglesAcrossOutageAndRestart() throws IOException {
    node.topics.failingTables.add("t");
    node.writeAndSync("t", "a");
    node.truncateTable("t");
    node.writeAndSync("t", "b");
    node.runForSeconds(1);
    node.alterTable("t", false);
    node.writeAndSync("t", "unseen");
    node.alterTable("t", true);
    node.writeAndSync("t", "c");
    node.runForSeconds(1);
    node.restartWithAgent(200);
    node.topics.failingTables.clear();
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t"))
        .containsExactly("CREATED", "a", "TRUNCATE", "b", "REFRESH", "c");
  }

  @Test
  void publishesATruncateMissedBecauseOfACrash() throws IOException {
    node.truncateTable("t");
    node.restartWithAgent(200);
    node.runForSeconds(2);
    node.restartWithAgent(300);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "TRUNCATE");
  }

  @Test
  void requestsResyncForATableAlteredWhileNoAgentRan() throws IOException {
    node.alterTable("t", false);
    node.alterTable("t", true);
    node.restartWithAgent(200);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "REFRESH");
  }

  @Test
  void requestsNoResyncForAnAlterReceivedAsTheNodeRejoins() throws IOException {
    node.restartWithAgent(200);
    node.alterTable("t", true);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED");
  }

  @Test
  void resumesFromItsOffsetWithoutResync() throws IOException {
    node.writeAndSync("t", "a");
    node.alterTable("t", true);
    node.runForSeconds(2);
    long previousRunId = getLastSourceInfo("t").getFrameSequence().getRunId();
    node.writeAndSync("t", "b");
    node.restartWithAgent(200);
    node.writeAndSync("t", "c");
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "a", "b", "c");
    assertThat(getLastSourceInfo("t").getFrameSequence().getRunId()).isNotEqualTo(previousRunId);
    assertThat(node.commitLog.getLinkPath(100)).doesNotExist();
  }

  @Test
  void doesNotReportAMissingSegmentWithoutCdcDataAsLost() throws IOException {
    node.createTable("u", false);
    node.writeAndSync("u", "other");
    node.runForSeconds(2);
    Files.delete(node.commitLog.getLinkPath(100));
    node.restartWithAgent(200);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED");
  }

  @Test
  void deletesASegmentOnlyAfterItsFramesAreStored() throws IOException {
    node.topics.unresponsiveTables.add("t");
    node.writeAndSync("t", "a");
    node.runForSeconds(10);
    node.commitLog.rotateSegments();
    node.runForSeconds(10);
    assertThat(node.commitLog.getLinkPath(100)).exists();
    assertThat(node.metrics.getBlockedTables()).isOne();
    assertThat(node.metrics.getRawSecondsLeft()).isPositive();

    node.topics.unresponsiveTables.clear();
    node.runForSeconds(20);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "a");
    assertThat(node.commitLog.getLinkPath(100)).doesNotExist();
    assertThat(node.commitLog.getIndexPath(100)).doesNotExist();
    assertThat(node.commitLog.getLinkPath(101)).exists();
  }

  @Test
  void stopsReadingAtTheInFlightLimit() throws IOException {
    node.topics.unresponsiveTables.add("t");
    for (int i = 0; i < 50; i++) {
      node.writeAndSync("t", "k".repeat(1000));
      node.runForSeconds(0.1);
    }
    assertThat(node.metrics.getInFlightBytes()).isBetween(1L, 4096L);
  }

  @Test
  void requestsOneResyncForLostSegmentsAcrossARestart() throws IOException {
    node.topics.failingTables.add("t");
    for (String key : List.of("a", "b", "c")) {
      node.writeAndSync("t", key);
      node.commitLog.rotateSegments();
    }
    node.runForSeconds(2);
    for (long segmentId : List.of(100L, 101L)) {
      Files.delete(node.commitLog.getLinkPath(segmentId));
      Files.delete(node.commitLog.getIndexPath(segmentId));
    }
    node.restartWithAgent(200);
    node.topics.failingTables.clear();
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "REFRESH", "c");
    assertThat(node.metrics.getGaps()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void requestsOneResyncForSegmentsDiscardedWhileNoAgentRan(boolean stillDiscards)
      throws IOException {
    node.discardsWhenFull = true;
    node.restartWithAgent(200);
    node.runForSeconds(2);
    node.restartWithoutAgent(300);
    node.writeAndSync("t", "discarded");
    node.commitLog.rotateSegments();
    node.commitLog.discardSegmentsBelow(301);

    node.discardsWhenFull = stillDiscards;
    node.topics.failingTables.add("t");
    node.restartWithAgent(400);
    node.restartWithAgent(500);
    node.runForSeconds(2);
    assertThat(node.metrics.getGaps()).isOne();
    node.topics.failingTables.clear();
    node.restartWithAgent(600);
    node.runForSeconds(2);
    node.restartWithAgent(700);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "REFRESH");
  }

  @Test
  void requestsNoResyncIfNothingWasDiscardedWhileNoAgentRan() throws IOException {
    node.discardsWhenFull = true;
    node.restartWithAgent(200);
    node.runForSeconds(2);
    node.restartWithoutAgent(300);
    node.writeAndSync("t", "kept");
    node.restartWithAgent(400);
    // The agent deletes segments only after Cassandra has linked its next segment.
    Files.createFile(node.commitLog.getLinkPath(401));
    node.runForSeconds(3);
    assertThat(node.commitLog.getLinkPath(300)).doesNotExist();
    node.restartWithAgent(500);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "kept");
  }

  @Test
  void requestsResyncWhenStateFileIsCorrupt() throws IOException {
    FakeCommitLog.overwriteBytes(tempDirectory.resolve("wakeline.state"), 5, new byte[] {1, 2, 3});
    node.restartWithAgent(200);
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "REFRESH");
  }

  @Test
  void continuesWhenSegmentIdsDecreaseAfterAClockChange() throws IOException {
    node.restartWithAgent(50);
    node.writeAndSync("t", "a");
    node.runForSeconds(2);

    assertThat(getPublishedEntries("t")).containsExactlyInAnyOrder("CREATED", "REFRESH", "a");
  }

  @Test
  void blockedTableCatchesUpWithoutDelayingOtherTables() throws IOException {
    node.createTable("u", true);
    node.topics.unresponsiveTables.add("u");
    node.writeAndSync("u", "a");
    node.commitLog.rotateSegments();
    node.writeAndSync("t", "b");
    node.runForSeconds(0.2);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "b");

    node.runForSeconds(60);
    node.topics.unresponsiveTables.clear();
    node.runForSeconds(20);
    assertThat(getPublishedEntries("u")).containsExactly("CREATED", "a");
  }

  @Test
  void boundsBacklogRereadsWhenTablesHaveDifferentOffsets() throws IOException {
    List<String> tables =
        IntStream.range(0, 12).mapToObj(i -> "t" + i).collect(Collectors.toList());
    tables.forEach(table -> node.createTable(table, true));
    node.runForSeconds(1);
    for (String table : tables) {
      node.topics.failingTables.add(table);
      node.writeAndSync(table, "a");
      node.runForSeconds(0.1);
    }
    int backlogSegmentCount = 30;
    for (int i = 0; i < backlogSegmentCount; i++) {
      node.writeAndSync("t", "b");
      node.commitLog.rotateSegments();
    }
    node.runForSeconds(3);

    node.topics.failingTables.clear();
    node.restartWithAgent(200);
    node.decodedMutationCount = 0;
    node.runForSeconds(25);

    tables.forEach(table -> assertThat(getPublishedEntries(table)).containsExactly("CREATED", "a"));
    assertThat(node.decodedMutationCount)
        .isLessThanOrEqualTo(3 * (tables.size() + backlogSegmentCount));
  }

  @Test
  void dropsBacklogOfBlockedTableBeforeCdcRawIsFull() throws IOException {
    createBlockedTable();
    for (int i = 0; i < 8; i++) {
      node.writeAndSync("u", "a");
      node.commitLog.rotateSegments();
      node.runForSeconds(20);
    }
    assertThat(node.metrics.getRawBytes()).isLessThan(node.commitLog.rawLimitBytes);

    node.topics.failingTables.clear();
    node.runForSeconds(5);
    assertThat(getPublishedEntries("u"))
        .startsWith("CREATED", "REFRESH")
        .containsOnlyOnce("REFRESH");
  }

  @Test
  void requestsResyncForDroppedBacklogBeforeLaterTableEvents() throws IOException {
    createBlockedTable();
    fillCdcRaw();
    node.writeAndSync("u", "kept");
    node.truncateTable("u");
    node.runForSeconds(40);
    node.topics.failingTables.clear();
    node.runForSeconds(5);

    assertThat(getPublishedEntries("u")).containsExactly("CREATED", "REFRESH", "kept", "TRUNCATE");
  }

  @Test
  void requestsResyncForDroppedBacklogAfterCdcIsDisabled() throws IOException {
    createBlockedTable();
    node.writeAndSync("u", "a");
    node.alterTable("u", false);
    fillCdcRaw();
    node.runForSeconds(40);
    node.topics.failingTables.clear();
    node.runForSeconds(5);

    assertThat(getPublishedEntries("u")).containsExactly("CREATED", "REFRESH");
  }

  @Test
  void evictsOldDroppedTablesButRetainsTablesWithCdcDisabled() throws IOException {
    node.alterTable("t", false);
    node.runForSeconds(1);
    long[] stateFileSizes = new long[2];
    for (int iteration = 0; iteration < stateFileSizes.length; iteration++) {
      for (int i = 0; i < TablePublisherRegistry.MAX_RETAINED_DROPPED_TABLES; i++) {
        String table = "table " + iteration + " " + i;
        node.createTable(table, true);
        node.writeAndSync(table, "a");
        node.dropTable(table);
        node.runForSeconds(0.3);
      }
      node.runForSeconds(2);
      stateFileSizes[iteration] = Files.size(tempDirectory.resolve("wakeline.state"));
    }
    node.alterTable("t", true);
    node.runForSeconds(2);

    assertThat(stateFileSizes[1]).isLessThan(stateFileSizes[0] * 11 / 10);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "REFRESH");
  }

  @Test
  void retainsTheWholeBacklogWhileAllTopicsAreBlocked() throws IOException {
    node.commitLog.rawLimitBytes = FakeCommitLog.SEGMENT_BYTES;
    node.topics.failingTables.add("t");
    node.writeAndSync("t", "a");
    node.commitLog.rotateSegments();
    node.runForSeconds(90);
    node.topics.failingTables.clear();
    node.runForSeconds(5);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "a");
  }

  @Test
  void watermarkDoesNotPassAnUnreadWriteAfterTheClockIsSetBack() throws IOException {
    node.commitLog.syncsEachWrite = true;
    node.clockOffsetMillis = 3_600_000;
    node.runForSeconds(10);
    assertThat(getLastSourceInfo("t").getAgentOffset().getWatermarkMillis())
        .isGreaterThan(node.nowMillis);

    node.clockOffsetMillis = 0;
    node.writeWithoutSyncMarker("t", "a");
    long writtenAtMillis = node.nowMillis;
    node.runForSeconds(10);

    assertThat(getLastSourceInfo("t").getAgentOffset().getWatermarkMillis())
        .isBetween(writtenAtMillis - 200, writtenAtMillis);
  }

  @Test
  void watermarkDoesNotPassAWriteWithoutASyncMarker() throws IOException {
    node.commitLog.syncsEachWrite = true;
    node.writeWithoutSyncMarker("t", "a");
    long writtenAtMillis = node.nowMillis;
    node.runForSeconds(10);
    assertThat(getLastSourceInfo("t").getAgentOffset().getWatermarkMillis())
        .isBetween(writtenAtMillis - 200, writtenAtMillis);

    node.commitLog.writeSyncMarker();
    node.runForSeconds(30);
    assertThat(getLastSourceInfo("t").getAgentOffset().getWatermarkMillis())
        .isGreaterThan(node.nowMillis - 5_200);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void publishesUnsyncedWritesOnceAndAdvancesTheWatermark(boolean isCompressed) throws IOException {
    restartCleanly(isCompressed);
    node.writeWithoutSyncMarker("t", "a");
    node.runForSeconds(0.05);
    node.writeWithoutSyncMarker("t", "b");
    node.runForSeconds(30);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "a", "b");
    assertThat(getLastSourceInfo("t").getAgentOffset().getWatermarkMillis())
        .isGreaterThan(node.nowMillis - 5_200);

    node.writeWithoutSyncMarker("t", "c");
    restartCleanly(isCompressed);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "a", "b", "c");
  }

  @Test
  void publishesBufferedWritesToATableThatWasBlockedBetweenTwoSyncs() throws IOException {
    restartCleanly(true);
    node.createTable("u", true);
    node.runForSeconds(1);
    node.topics.failingTables.add("u");
    node.writeWithoutSyncMarker("u", "a");
    node.writeWithoutSyncMarker("t", "b");
    node.runForSeconds(1);
    node.topics.failingTables.clear();
    node.runForSeconds(5);

    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "b");
    assertThat(getPublishedEntries("u")).containsExactly("CREATED", "a");
  }

  @Test
  void delaysTheNextUnsyncedReadAfterABatchWithManyFrames() throws IOException {
    List<String> tables =
        IntStream.range(0, 20).mapToObj(i -> "t" + i).collect(Collectors.toList());
    tables.forEach(table -> node.createTable(table, true));
    node.runForSeconds(2);
    for (String table : tables) {
      node.writeWithoutSyncMarker(table, "a");
    }
    node.runForSeconds(0.05);
    node.writeWithoutSyncMarker("t", "b");
    node.runForSeconds(0.05);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED");

    node.runForSeconds(0.05);
    assertThat(getPublishedEntries("t")).containsExactly("CREATED", "b");
  }

  @Test
  void persistsNoStateWhileIdle() throws IOException {
    Files.delete(tempDirectory.resolve("wakeline.state"));
    int initialFrameCount = node.topics.getFrames("t", 0).size();
    node.runForSeconds(30);

    assertThat(node.topics.getFrames("t", 0).size()).isGreaterThan(initialFrameCount + 5);
    assertThat(tempDirectory.resolve("wakeline.state")).doesNotExist();
  }

  @Test
  void routesByTokenOnceTheTopicHasMorePartitions() throws IOException {
    node.topics.partitionCount = 2;
    node.runForSeconds(11);
    node.writeAndSync("t", "a", "z");
    node.truncateTable("t");
    node.runForSeconds(1);

    assertThat(getPublishedEntries("t", 0)).containsExactly("CREATED", "a", "TRUNCATE");
    assertThat(getPublishedEntries("t", 1)).containsExactly("z", "TRUNCATE");
    assertThat(node.topics.getFrames("t", 1).get(0).getPartitionCount()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"1,false", "2,false", "3,false", "4,false", "5,false", "6,true", "7,true", "8,true"})
  void preservesAllWritesAndTheirOrderUnderRandomFaults(int seed, boolean isCompressed)
      throws IOException {
    restartCleanly(isCompressed);
    node.createTable("u", true);
    node.runForSeconds(1);
    Random random = new Random(seed);
    Map<String, List<String>> writtenKeysByTable =
        Map.of("t", new ArrayList<>(List.of("CREATED")), "u", new ArrayList<>(List.of("CREATED")));
    for (int i = 0; i < 300; i++) {
      String table = random.nextBoolean() ? "t" : "u";
      node.writeWithoutSyncMarker(table, "key" + i);
      if (random.nextInt(4) == 0) {
        node.commitLog.syncSegment();
      }
      writtenKeysByTable.get(table).add("key" + i);
      switch (random.nextInt(12)) {
        case 0:
          node.commitLog.rotateSegments();
          break;
        case 1:
          node.commitLog.syncSegment();
          if (isCompressed) {
            node.lostWriteDetector.recordCleanShutdown();
          }
          node.restartWithAgent(node.commitLog.getHeadPosition().getSegmentId() + 10);
          break;
        case 2:
          toggleMembership(node.topics.failingTables, table);
          break;
        case 3:
          toggleMembership(node.topics.unresponsiveTables, table);
          break;
        default:
          node.runForSeconds(random.nextDouble() * 2);
      }
    }
    node.topics.failingTables.clear();
    node.topics.unresponsiveTables.clear();
    node.runForSeconds(30);

    assertThat(node.topics.failureCount).isPositive();
    writtenKeysByTable.forEach(
        (table, keys) ->
            assertThat(new LinkedHashSet<>(getPublishedEntries(table)))
                .containsExactlyElementsOf(keys));
    assertThat(node.metrics.getRawBytes())
        .isEqualTo(
            Files.size(
                node.commitLog.getLinkPath(node.commitLog.getHeadPosition().getSegmentId())));
  }

  private void restartCleanly(boolean isCompressed) throws IOException {
    node.commitLog.syncSegment();
    node.lostWriteDetector.recordCleanShutdown();
    node.compressesLog = isCompressed;
    node.restartWithAgent(node.commitLog.getHeadPosition().getSegmentId() + 10);
    node.runForSeconds(2);
  }

  private void createBlockedTable() {
    node.commitLog.rawLimitBytes = 5L * FakeCommitLog.SEGMENT_BYTES;
    node.createTable("u", true);
    node.topics.failingTables.add("u");
  }

  private void fillCdcRaw() throws IOException {
    for (int i = 0; i < 4; i++) {
      node.writeAndSync("t", "b");
      node.commitLog.rotateSegments();
    }
  }

  private static void toggleMembership(Set<String> tables, String table) {
    if (!tables.remove(table)) {
      tables.add(table);
    }
  }

  private SourceInfo getFirstSourceInfo(String table) {
    return node.topics.getFrames(table, 0).get(0).getSourceInfo();
  }

  private SourceInfo getLastSourceInfo(String table) {
    List<LogFrame> frames = node.topics.getFrames(table, 0);
    return frames.get(frames.size() - 1).getSourceInfo();
  }

  private List<String> getPublishedEntries(String table) {
    return getPublishedEntries(table, 0);
  }

  /**
   * Returns the key of each row entry, and the scope kind of every other entry, that was published
   * to {@code topicPartition}.
   */
  private List<String> getPublishedEntries(String table, int topicPartition) {
    return node.topics.getFrames(table, topicPartition).stream()
        .flatMap(frame -> frame.getEntries().stream())
        .map(entry -> entry.getScope())
        .map(
            scope ->
                scope.getKind() == ReadScope.Kind.ROW
                    ? new String(scope.getPartitionKey(), UTF_8)
                    : scope.getKind().name())
        .collect(Collectors.toList());
  }
}
