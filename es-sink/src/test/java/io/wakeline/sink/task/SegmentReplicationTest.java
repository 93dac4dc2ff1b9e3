package io.wakeline.sink.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each shard copy is described by the document count of each segment generation. */
class SegmentReplicationTest extends SinkTaskFixture {
  private volatile String primaryNode = "a";
  private volatile Map<Integer, Integer> primarySegments = Map.of(1, 5);
  private volatile Map<Integer, Integer> replicaSegments = Map.of();

  @BeforeEach
  void useSegmentReplication() {
    searchServer.template.withObjectProperty("settings").put("replication.type", "SEGMENT");
    searchServer.segmentsResponse =
        () ->
            "{'indices':{'ks.t':{'shards':{'0':[%s,%s]}}}}"
                .formatted(
                    formatCopy(true, primaryNode, primarySegments),
                    formatCopy(false, "z", replicaSegments));
    publishRow(1, 1, 10);
  }

  @Test
  void acknowledgesButHoldsTheWatermarkUntilTheReplicaHasTheSegments() throws Exception {
    long watermarkMillis = nowMillis;
    storeEngineCheckpoint(1);
    runForSeconds(3);
    assertThat(broker.acknowledgedCount).isOne();
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isZero();

    replicaSegments = primarySegments;
    runForSeconds(1);

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(watermarkMillis);
  }

  @Test
  void followsAReplicaThatNeverCatchesUp() throws Exception {
    long firstWatermarkMillis = nowMillis;
    storeEngineCheckpoint(1);
    runForSeconds(1);

    publishRow(2, 2, 20);
    storeEngineCheckpoint(2);
    primarySegments = Map.of(1, 5, 2, 1, 3, 1);
    replicaSegments = Map.of(1, 5, 2, 1);
    runForSeconds(3);

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(firstWatermarkMillis);
  }

  @Test
  void waitsForDeletesWhoseSegmentsHaveNoLiveDocument() throws Exception {
    primarySegments = Map.of(1, 4, 2, 0);
    replicaSegments = Map.of(1, 5);
    storeEngineCheckpoint(1);
    runForSeconds(2);
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isZero();

    // A replica's count includes the deleted document.
    replicaSegments = Map.of(1, 5, 2, 0);
    runForSeconds(1);

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isPositive();
  }

  @Test
  void ignoresTheSegmentsOfAFormerPrimary() throws Exception {
    storeEngineCheckpoint(1);
    runForSeconds(1);

    primaryNode = "b";
    primarySegments = Map.of(7, 5);
    replicaSegments = Map.of(6, 2);
    runForSeconds(2);

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isZero();
  }

  @Test
  void repeatsASweepWhosePrimaryChangedAfterTheRefresh() throws Exception {
    runForSeconds(1);
    long initialSearchCount = searchServer.countRequests("/_search");
    searchServer.requestFailureStatus =
        request -> {
          if (request.contains("/_search ")) {
            primaryNode = "b";
          }
          return 0;
        };
    publishSweep(2, 0, 9, 2);
    runForSeconds(1);

    assertThat(getDocuments()).isEmpty();
    assertThat(searchServer.countRequests("/_search") - initialSearchCount).isEqualTo(2);
  }

  @Test
  void acknowledgesNoSweepWithoutAPrimary() throws Exception {
    runForSeconds(1);
    searchServer.segmentsResponse = () -> "{}";
    publishSweep(2, 0, 9, 2);
    runForSeconds(2);

    assertThat(broker.acknowledgedCount).isOne();
  }

  private static String formatCopy(boolean isPrimary, String node, Map<Integer, Integer> segments) {
    return "{'routing':{'primary':%s,'node':'%s'},'segments':{%s}}"
        .formatted(
            isPrimary,
            node,
            segments.entrySet().stream()
                .map(
                    segment ->
                        "'_%1$d':{'generation':%1$d,'num_docs':%2$d,'search':%3$s}"
                            .formatted(
                                segment.getKey(),
                                segment.getValue(),
                                isPrimary || segment.getValue() > 0))
                .collect(Collectors.joining(",")));
  }
}
