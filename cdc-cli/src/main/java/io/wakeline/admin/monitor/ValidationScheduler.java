package io.wakeline.admin.monitor;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.admin.validation.ValidationStatus;
import io.wakeline.admin.validation.ValidationStore;
import io.wakeline.runtime.definition.ValidationDefinition;
import io.wakeline.topic.TopicNames;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Gives each table whose definition has {@code validation} one range in turn. The tables come from
 * the status poll, so a table with nothing due causes no query. Only {@link #getErrors} may be
 * called from another thread.
 */
final class ValidationScheduler {
  private static final Duration ROUND_PAUSE = Duration.ofMillis(100);
  private static final Duration FAILURE_DELAY = Duration.ofSeconds(10);

  /**
   * When to visit a table again. {@code basis} holds the values from which that time was computed.
   */
  private record ScheduledVisit(ScheduleBasis basis, long dueMillis) {}

  /** The values that another process can change, and that can make a range due earlier. */
  private record ScheduleBasis(
      ValidationDefinition definition, int generation, long differenceCount, boolean hasState) {}

  private final StatusPoller poller;
  private final Function<String, Runnable> validatorRegistrar;
  private final RangeValidator validator;
  private final InstantSource wallClock;
  private final Map<String, ScheduledVisit> visitsByTable = new HashMap<>();
  private final Map<String, Runnable> unregisterActionsByTopic = new HashMap<>();
  private final Map<String, String> errorsByTable = new ConcurrentSkipListMap<>();

  /** {@code validatorRegistrar} is {@link ValidationStore#registerValidator}. */
  ValidationScheduler(
      StatusPoller poller,
      Function<String, Runnable> validatorRegistrar,
      RangeValidator validator,
      InstantSource wallClock) {
    this.poller = poller;
    this.validatorRegistrar = validatorRegistrar;
    this.validator = validator;
    this.wallClock = wallClock;
  }

  /** Returns a message for the first table whose last visit could not store a result. */
  List<String> getErrors() {
    return errorsByTable.entrySet().stream()
        .limit(1)
        .map(error -> "%s cannot be validated: %s".formatted(error.getKey(), error.getValue()))
        .toList();
  }

  void runRoundAndWait() throws InterruptedException {
    runRound();
    Thread.sleep(ROUND_PAUSE.toMillis());
  }

  /** Makes the status report that this process no longer validates. */
  void unregisterValidator() {
    unregisterActionsByTopic.values().forEach(Runnable::run);
  }

  /** Validates at most one range of each table. */
  void runRound() {
    Set<String> tables =
        poller.getSnapshot().listDiagnoses().stream()
            .filter(diagnosis -> diagnosis.validation() != null)
            .map(diagnosis -> diagnosis.report().table())
            .collect(Collectors.toCollection(LinkedHashSet::new));
    visitsByTable.keySet().retainAll(tables);
    errorsByTable.keySet().retainAll(tables);
    for (String table : tables) {
      if (Thread.currentThread().isInterrupted()) {
        return;
      }
      // A round can outlast many polls, so each table is looked up when its turn comes.
      poller.findTable(table).ifPresent(this::visitTable);
    }
  }

  private void visitTable(StatusPoller.PolledTable table) {
    TablePipeline pipeline = table.pipeline();
    ValidationDefinition definition = pipeline.definition().definition().validation();
    ValidationStatus status = table.diagnosis().validation();
    if (definition == null || status == null) {
      return;
    }
    String name = pipeline.table().toString();
    ScheduleBasis basis =
        new ScheduleBasis(
            definition,
            pipeline.generation().number(),
            status.differenceCount(),
            !status.ranges().isEmpty());
    ScheduledVisit visit = visitsByTable.get(name);
    if (visit != null && visit.basis().equals(basis) && wallClock.millis() < visit.dueMillis()) {
      return;
    }
    try {
      unregisterActionsByTopic.computeIfAbsent(
          TopicNames.getValidatorTopic(pipeline.dataTopic()), validatorRegistrar);
      if (isCaughtUp(table.diagnosis())) {
        visitsByTable.put(
            name, new ScheduledVisit(basis, validator.validateNextRange(pipeline, definition)));
      }
      errorsByTable.remove(name);
    } catch (RuntimeException e) {
      errorsByTable.put(name, AdminException.describeFailure(e));
      visitsByTable.put(
          name, new ScheduledVisit(basis, wallClock.millis() + FAILURE_DELAY.toMillis()));
    }
  }

  /** While a pipeline is behind, its differences are expected, and cannot be confirmed. */
  private static boolean isCaughtUp(TableDiagnosis diagnosis) {
    TableStatus report = diagnosis.report();
    String problemStage = diagnosis.firstProblemStage();
    // The index does not depend on the row function.
    return (problemStage == null || problemStage.equals(PipelineStage.ROW_FUNCTION.toString()))
        && report.connectionErrors().isEmpty()
        && !report.definition().isPaused()
        && !report.definition().isLost()
        && report.engine().snapshots().isEmpty()
        && report.index().searchableUpTo() != null;
  }
}
