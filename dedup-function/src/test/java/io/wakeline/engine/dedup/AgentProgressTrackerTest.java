package io.wakeline.engine.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.protocol.SourceInfo;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentProgressTrackerTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "the next frame, 1, 0, 101, false",
    "a redelivered frame, 1, 0, 90, false",
    "a skipped frame, 1, 0, 102, true",
    "a new run that repeats numbers, 2, 90, 90, false",
    "a new run that continues the sequence, 2, 101, 101, false",
    "a new run whose first frames are lost, 2, 90, 101, true",
    "an old run whose last frames are lost, 2, 105, 105, true"
  })
  void detectsAGapAfterFrame100(
      String description, long runId, long firstSequence, long sequence, boolean expectedGap) {
    AgentProgressTracker tracker = new AgentProgressTracker(Map.of(), 0);
    tracker.recordReceivedFrame(createSourceInfo(1, 0, 100), 0);
    assertThat(
            tracker.recordReceivedFrame(createSourceInfo(runId, firstSequence, sequence), 0)
                != null)
        .as(description)
        .isEqualTo(expectedGap);
  }

  @ParameterizedTest
  @CsvSource({"0, false", "1, true"})
  void expectsEveryNodeToStartAtZero(long sequence, boolean expectedGap) {
    for (long publishedAtEpochMillis : new long[] {0, 3_600_000}) {
      assertThat(
              new AgentProgressTracker(Map.of(), 0)
                      .recordReceivedFrame(createSourceInfo(1, 0, sequence), publishedAtEpochMillis)
                  != null)
          .isEqualTo(expectedGap);
    }
  }

  @Test
  void detectsNoGapWhenRedeliveryStopsEarly() {
    AgentProgressTracker tracker = new AgentProgressTracker(Map.of(), 0);
    tracker.recordReceivedFrame(createSourceInfo(1, 0, 99), 0);
    for (long sequence : new long[] {100, 90, 91, 101}) {
      assertThat(tracker.recordReceivedFrame(createSourceInfo(1, 0, sequence), 0)).isNull();
    }
  }

  @Test
  void reportsNoSilentNodeAfterTheClockIsSetBack() {
    AgentProgressTracker tracker = new AgentProgressTracker(Map.of(), 0);
    tracker.recordFinishedFrame(createSourceInfo(1, 0, 0), 3_600_000);
    tracker.recordFinishedFrame(createSourceInfo(1, 0, 1), 1_000);

    assertThat(
            tracker.findSilentNodes(
                List.of(new ReplicaTopology.ReplicaHost(new UUID(0, 1), "node", true))))
        .isEmpty();
  }

  private static SourceInfo createSourceInfo(long runId, long firstSequence, long sequence) {
    UUID id = new UUID(0, 1);
    return new SourceInfo(
        id,
        "dc1",
        id,
        0,
        new SourceInfo.FrameSequence(runId, firstSequence, sequence),
        new SourceInfo.AgentOffset(0, 0, 0, 0, 0, 0));
  }
}
