package io.wakeline.admin.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.status.ClusterInventory;
import io.wakeline.admin.status.ClusterStatus;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.SourceLines;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class StatusPollerTest {
  private final StatusFixture fixture = new StatusFixture();
  private Supplier<ClusterInventory> inventoryReader = fixture::createInventory;
  private int pollCount;
  private final StatusPoller poller =
      new StatusPoller(
          () -> {
            pollCount++;
            return inventoryReader.get();
          },
          fixture.getClock(),
          () -> fixture.now.toEpochMilli());

  @Test
  void isNotUpBeforeTheFirstPoll() {
    assertThat(poller.getSnapshot().time()).isNull();
    assertThat(formatMetrics()).contains("wakeline_status_up 0.0");
  }

  @Test
  void servesEveryUserTableToAnyNumberOfReadersFromOnePoll() {
    poller.pollOnce();

    for (int i = 0; i < 10; i++) {
      assertThat(poller.getSnapshot().tables())
          .extracting(TableOverview::table, TableOverview::health)
          .containsExactly(
              tuple("ks.off", TableHealth.CDC_OFF), tuple("ks.t", TableHealth.HEALTHY));
    }
    assertThat(pollCount).isEqualTo(1);
  }

  @Test
  void derivesTheFiguresFromTwoPolls() {
    poller.pollOnce();
    fixture.publishedCount = 50;
    pollAfter(5);

    assertThat(getTable().sample())
        .isEqualTo(new TableSample(fixture.now, 2500L, 100L, 500L, 10.0, 5L, 7L, 0L, 70L));
    assertThat(formatMetrics().lines())
        .contains(
            "wakeline_status_up 1.0",
            "wakeline_table_healthy{table=\"ks.t\"} 1.0",
            "wakeline_table_lag_seconds{table=\"ks.t\"} 2.5",
            "wakeline_table_events_total{table=\"ks.t\"} 50.0",
            "wakeline_stage_backlog_entries{stage=\"sink\",table=\"ks.t\"} 7.0",
            "wakeline_node_cdc_raw_bytes{node=\"10.0.0.1\"} 30.0")
        .noneMatch(line -> line.contains("ks.off"));
  }

  @Test
  void hasNoRateAfterTheBrokersCounterIsReset() {
    fixture.publishedCount = 50;
    poller.pollOnce();
    fixture.publishedCount = 3;
    pollAfter(5);

    assertThat(getTable().sample().eventsPerSecond()).isNull();
  }

  @Test
  void aResultExpiresIfTheNextPollHangs() {
    poller.pollOnce();
    fixture.now = fixture.now.plusSeconds(14);
    assertThat(getTable().health()).isEqualTo(TableHealth.HEALTHY);

    fixture.now = fixture.now.plusSeconds(1);

    assertTableIsUnknown("No status poll has finished");
  }

  @Test
  void keepsOnlyTheNamesWhileServersAreUnreachable() {
    poller.pollOnce();
    inventoryReader =
        () ->
            new ClusterInventory(
                new ClusterStatus(false, List.of(), List.of("Pulsar cannot be reached")),
                Optional.empty(),
                Map.of(),
                Map.of());
    pollAfter(5);

    assertTableIsUnknown("Pulsar cannot be reached");
    assertThat(poller.getHistory("ks.t"))
        .extracting(TableSample::lagMillis)
        .containsExactly(2500L, null);
  }

  @Test
  void recoversAfterAPollHasThrown() {
    poller.pollOnce();
    inventoryReader =
        () -> {
          throw new IllegalStateException("unexpected response");
        };
    pollAfter(5);
    assertTableIsUnknown("unexpected response");

    inventoryReader = fixture::createInventory;
    pollAfter(5);

    assertThat(getTable().health()).isEqualTo(TableHealth.HEALTHY);
  }

  @Test
  void aTableThatWasReadWithoutOneServerIsNotHealthy() {
    fixture.connectionErrors = List.of("Elasticsearch cannot be reached");
    poller.pollOnce();

    assertThat(getTable().health()).isEqualTo(TableHealth.UNKNOWN);
  }

  @Test
  void showsAnUnreadableTableBesideTheOthers() {
    ClusterInventory inventory = fixture.createInventory();
    inventoryReader =
        () ->
            new ClusterInventory(
                inventory.status(),
                inventory.cdcFlags(),
                inventory.pipelines(),
                Map.of("ks.corrupt", new AdminException(ErrorKind.FAILED, "Unsupported format")));
    poller.pollOnce();

    assertThat(poller.getSnapshot().findTable("ks.corrupt"))
        .contains(
            TableOverview.createUnread("ks.corrupt", TableHealth.UNKNOWN, "Unsupported format"));
    assertThat(getTable().health()).isEqualTo(TableHealth.HEALTHY);
  }

  @Test
  void onlyRepeatedSlowPollsLengthenThePause() {
    assertThat(poller.pollOnce()).isEqualTo(StatusPoller.POLL_INTERVAL);
    inventoryReader =
        () -> {
          fixture.now = fixture.now.plusSeconds(12);
          return fixture.createInventory();
        };

    assertThat(poller.pollOnce()).isEqualTo(StatusPoller.POLL_INTERVAL);
    assertThat(poller.pollOnce()).isEqualTo(Duration.ofSeconds(12));
  }

  @Test
  void historyIsBoundedInSizeAndAge() {
    for (int i = 0; i < 400; i++) {
      pollAfter(1);
    }
    assertThat(poller.getHistory("ks.t")).hasSize(SampleHistory.MAX_SAMPLE_COUNT);
    assertThat(poller.getHistory("ks.off")).isEmpty();

    pollAfter(SampleHistory.MAX_AGE.toSeconds() + 1);

    assertThat(poller.getHistory("ks.t"))
        .extracting(TableSample::time)
        .containsExactly(fixture.now);
  }

  @Test
  void showsAReindexOnlyWhileTheStandbyIsNewer() {
    IndexGeneration first = fixture.definition.live();
    IndexGeneration second = new IndexGeneration(1, first.index(), SourceLines.NONE);
    List<TableStatus.SnapshotStatus> snapshots =
        List.of(new TableStatus.SnapshotStatus("reindex", fixture.now, 0.25, 40));

    assertThat(ReindexProgress.of(fixture.definition.withGenerations(first, second), snapshots))
        .isEqualTo(new ReindexProgress(1, 0.25, 40));
    assertThat(ReindexProgress.of(fixture.definition.withGenerations(second, first), snapshots))
        .isNull();
  }

  private void assertTableIsUnknown(String expectedError) {
    assertThat(getTable()).isEqualTo(TableOverview.createUnread("ks.t", TableHealth.UNKNOWN, null));
    assertThat(poller.getSnapshot().errors()).singleElement().asString().contains(expectedError);
    assertThat(formatMetrics())
        .contains("wakeline_status_up 0.0", "wakeline_table_healthy{table=\"ks.t\"} 0.0")
        .doesNotContain("lag_seconds");
  }

  private void pollAfter(long seconds) {
    fixture.now = fixture.now.plusSeconds(seconds);
    poller.pollOnce();
  }

  private TableOverview getTable() {
    return poller.getSnapshot().findTable(StatusFixture.TABLE).orElseThrow();
  }

  private String formatMetrics() {
    return new String(MetricsFormatter.formatMetrics(poller.getSnapshot(), Duration.ZERO), UTF_8);
  }
}
