package io.wakeline.admin.monitor;

import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.validation.RangeComparison;
import io.wakeline.admin.validation.RangeState;
import io.wakeline.admin.validation.ValidationLease;
import io.wakeline.admin.validation.ValidationState;
import io.wakeline.runtime.definition.ValidationDefinition;
import io.wakeline.token.TokenRange;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Function;

/**
 * Validates one token range of a table at a time.
 *
 * <p>The table's lease is held from reading the state until the result is stored, so two consoles
 * neither compare the same range nor overwrite each other's results. Differences are stored before
 * their repair starts. A crash therefore loses only the range in progress, and hides no difference.
 */
final class RangeValidator {
  private static final String REPAIR_REASON = "repair by continuous validation";

  /**
   * The delay after another console was found to hold the lease, or the definition to be outdated.
   */
  private static final Duration CONFLICT_DELAY = Duration.ofSeconds(5);

  private final Function<TablePipeline, Optional<ValidationLease>> leaseFactory;
  private final RangeComparator comparator;
  private final InstantSource wallClock;
  private final boolean isReadOnly;

  RangeValidator(
      Function<TablePipeline, Optional<ValidationLease>> leaseFactory,
      RangeComparator comparator,
      InstantSource wallClock,
      boolean isReadOnly) {
    this.leaseFactory = leaseFactory;
    this.comparator = comparator;
    this.wallClock = wallClock;
    this.isReadOnly = isReadOnly;
  }

  /**
   * Validates the range that is due first, if it is due, and returns the epoch time at which to
   * call again. A failed comparison is stored, and only a failure to store is thrown.
   */
  long validateNextRange(TablePipeline pipeline, ValidationDefinition definition) {
    // The lease would recreate the validation topic of a table that was just disabled.
    comparator.requireCdc(pipeline);
    Optional<ValidationLease> acquiredLease = leaseFactory.apply(pipeline);
    if (acquiredLease.isEmpty()) {
      return wallClock.millis() + CONFLICT_DELAY.toMillis();
    }
    try (ValidationLease lease = acquiredLease.get()) {
      return new ValidationStep(pipeline, definition, lease).runStep();
    }
  }

  private final class ValidationStep {
    private final TablePipeline pipeline;
    private final ValidationLease lease;
    private final Duration interval;
    private final boolean canRepair;
    private ValidationState state;

    ValidationStep(TablePipeline pipeline, ValidationDefinition definition, ValidationLease lease) {
      this.pipeline = pipeline;
      this.lease = lease;
      this.interval = definition.getIntervalDuration();
      this.canRepair = definition.repair() && !isReadOnly;
      this.state = lease.readState().orElseGet(this::createInitialState);
    }

    long runStep() {
      if (computeDueMillis() > wallClock.millis()) {
        return computeDueMillis();
      }
      int rangeIndex = state.findNextRange(interval, canRepair);
      try {
        return validateRange(rangeIndex)
            ? computeDueMillis()
            : wallClock.millis() + CONFLICT_DELAY.toMillis();
      } catch (RuntimeException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        storeState(
            state.withFailure(rangeIndex, wallClock.millis(), AdminException.describeFailure(e)));
        // The cause may affect every range of the table.
        return wallClock.millis() + RangeState.getRetryDelay(interval).toMillis();
      }
    }

    /** Returns false if the definition has changed, so that the expected documents may be wrong. */
    private boolean validateRange(int rangeIndex) {
      TokenRange tokens = state.computeTokenRange(rangeIndex);
      ResyncSignal repairSignal = new ResyncSignal(REPAIR_REASON);
      RangeComparison comparison = comparator.compareRange(pipeline, tokens, repairSignal);
      if (!comparator.isDefinitionCurrent(pipeline)) {
        return false;
      }
      storeState(state.withComparison(rangeIndex, comparison));
      if (canRepair
          && comparison.differenceCount() > 0
          && state.ranges().get(rangeIndex).isRepairDue(interval)) {
        RangeComparison afterRepair = comparator.repairRange(pipeline, tokens, repairSignal);
        if (!comparator.isDefinitionCurrent(pipeline)) {
          return false;
        }
        storeState(state.withRepair(rangeIndex, afterRepair));
      }
      return true;
    }

    private ValidationState createInitialState() {
      long estimatedRowCount;
      try {
        estimatedRowCount = comparator.estimateRowCount(pipeline);
      } catch (AdminException e) {
        // The first comparison stores the cause. Ranges that prove too large are split.
        estimatedRowCount = 0;
      }
      return ValidationState.createInitial(pipeline.generation().number(), estimatedRowCount);
    }

    private long computeDueMillis() {
      return state
          .ranges()
          .get(state.findNextRange(interval, canRepair))
          .computeDueMillis(interval, canRepair);
    }

    private void storeState(ValidationState newState) {
      lease.writeState(newState);
      state = newState;
    }
  }
}
