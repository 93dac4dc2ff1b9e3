package io.wakeline.admin.monitor;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.wakeline.admin.status.StatusService;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.admin.validation.ValidationStore;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.ThreadFactories;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Runs the status poll and continuous validation in the background, each on one thread. No method
 * blocks or queries a server. Thread-safe.
 */
public final class ClusterMonitor implements AutoCloseable {
  public static final String METRICS_CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private final StatusPoller poller;
  private final ValidationScheduler scheduler;
  private final ExecutorService executor =
      Executors.newFixedThreadPool(2, ThreadFactories.createDaemonFactory("monitor"));

  /** Starts both threads. */
  public ClusterMonitor(
      StatusService statusService,
      ValidationStore validationStore,
      IndexRangeComparator comparator,
      MonitorOptions options) {
    InstantSource wallClock = InstantSource.system();
    this.poller =
        new StatusPoller(
            () -> statusService.readInventory(TableDiagnosis.DEFAULT_MAX_LAG),
            wallClock,
            MonotonicClock.createSystemClock());
    this.scheduler =
        new ValidationScheduler(
            poller,
            validationStore::registerValidator,
            new RangeValidator(
                validationStore::tryAcquireLease, comparator, wallClock, options.isReadOnly()),
            wallClock);
    startLoop(poller::pollAndWait, () -> {});
    startLoop(scheduler::runRoundAndWait, scheduler::unregisterValidator);
  }

  /** Returns the latest poll, with the errors that validation could not store in Pulsar. */
  public StatusSnapshot getSnapshot() {
    return poller.getSnapshot().withAdditionalErrors(scheduler.getErrors());
  }

  /** Returns the recent samples of {@code table}, oldest first. */
  public List<TableSample> getHistory(String table) {
    return poller.getHistory(table);
  }

  /** Makes the next poll start early. Requests are coalesced. */
  public void requestPoll() {
    poller.requestPoll();
  }

  /** Returns the latest poll in Prometheus's text format. */
  public byte[] formatMetrics() {
    return MetricsFormatter.formatMetrics(getSnapshot(), poller.getPollDuration());
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }

  private interface LoopBody {
    void runIteration() throws InterruptedException;
  }

  /** Repeats {@code body} until this monitor is closed, and then runs {@code cleanup}. */
  private void startLoop(LoopBody body, Runnable cleanup) {
    executor.execute(
        () -> {
          try {
            while (!executor.isShutdown()) {
              body.runIteration();
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } finally {
            cleanup.run();
          }
        });
  }
}
