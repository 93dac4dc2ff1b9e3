package io.wakeline.admin.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.status.StatusFormatter;
import io.wakeline.admin.validation.ValidationStatus;
import io.wakeline.runtime.definition.ValidationDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContinuousValidationTest {
  private static final ValidationDefinition REPAIRING = new ValidationDefinition("1h", true);
  private static final List<Integer> ALL_RANGES = IntStream.range(0, 16).boxed().toList();

  private final StatusFixture fixture = new StatusFixture();
  private final FakeValidationServers servers = new FakeValidationServers(fixture.getClock());
  private final RangeValidator validator = servers.createValidator(/* isReadOnly= */ false);
  private final RangeValidator readOnlyValidator = servers.createValidator(/* isReadOnly= */ true);
  private final StatusPoller poller =
      new StatusPoller(fixture::createInventory, fixture.getClock(), () -> 0);
  private final List<String> registeredTopics = new ArrayList<>();
  private final ValidationScheduler scheduler =
      new ValidationScheduler(
          poller,
          topic -> {
            registeredTopics.add(topic);
            return () -> registeredTopics.remove(topic);
          },
          validator,
          fixture.getClock());

  @Test
  void comparesEachRangeOnceInEachInterval() {
    Instant firstPassTime = fixture.now;
    validateDueRanges(validator);
    advanceMinutes(59);
    validateDueRanges(validator);
    assertThat(servers.comparedRanges).isEqualTo(ALL_RANGES);
    assertThat(getStatus().equalSince()).isEqualTo(firstPassTime);

    advanceMinutes(1);
    validateDueRanges(validator);

    assertThat(servers.comparedRanges).hasSize(32);
    assertThat(getStatus().equalSince()).isEqualTo(fixture.now);
  }

  @Test
  void anotherProcessResumesAtTheNextRange() {
    for (int i = 0; i < 5; i++) {
      validateNextRange(validator);
    }
    assertThat(getStatus().equalSince()).isNull();
    assertThat(formatStatus(true)).contains("5 of 16 token ranges checked");

    validateDueRanges(servers.createValidator(/* isReadOnly= */ false));

    assertThat(servers.comparedRanges).isEqualTo(ALL_RANGES);
  }

  @Test
  void aSecondConsoleComparesNothingWhileTheFirstHasTheLease() {
    servers.duringComparison = () -> validateNextRange(readOnlyValidator);

    validateDueRanges(validator);

    assertThat(servers.comparedRanges).isEqualTo(ALL_RANGES);
  }

  @Test
  void aReadOnlyConsoleLeavesTheRepairToAnother() {
    servers.differingRanges.add(3);
    validateDueRanges(readOnlyValidator);
    assertThat(servers.repairedRanges).isEmpty();
    assertThat(formatStatus(true))
        .contains(
            "ks.t: UNHEALTHY", "in 1 document (missing 42)", "Fix: ./cdc verify ks.t --repair");

    validateDueRanges(validator);

    assertThat(servers.repairedRanges).containsExactly(3);
    assertThat(formatStatus(true))
        .contains("ks.t: healthy", "found equal since", "1 difference repaired");
  }

  @Test
  void withoutRepairADifferenceClearsOnceSomeoneRemovesIt() {
    ValidationDefinition reporting = new ValidationDefinition("1h", false);
    servers.differingRanges.add(0);
    ALL_RANGES.forEach(unused -> validator.validateNextRange(fixture.createPipeline(), reporting));
    assertThat(getStatus().differenceCount()).isEqualTo(1);

    servers.differingRanges.clear();
    advanceMinutes(1);
    validator.validateNextRange(fixture.createPipeline(), reporting);

    assertThat(servers.repairedRanges).isEmpty();
    assertThat(getStatus().differenceCount()).isZero();
  }

  @Test
  void repeatsAnIneffectiveRepairOnlyOnceInEachInterval() {
    servers.differingRanges.add(3);
    servers.isRepairEffective = false;
    for (int minute = 0; minute <= 60; minute++) {
      validateDueRanges(validator);
      advanceMinutes(1);
    }

    assertThat(servers.repairedRanges).containsExactly(3, 3);
    assertThat(getStatus().differenceCount()).isEqualTo(1);
    assertThat(getStatus().repairedCount()).isZero();
  }

  @Test
  void aFailedRepairKeepsTheDifferenceAndIsRetried() {
    servers.differingRanges.add(0);
    servers.duringRepair =
        () -> {
          throw new AdminException(ErrorKind.TIMEOUT, "The sink did not catch up.");
        };
    validateNextRange(validator);
    assertThat(formatStatus(true)).contains("UNHEALTHY", "The sink did not catch up.");

    servers.duringRepair = () -> {};
    advanceMinutes(1);
    validateDueRanges(validator);

    assertThat(formatStatus(true)).contains("ks.t: healthy").doesNotContain("warning");
  }

  @Test
  void aFailingRangeDoesNotBlockTheOthers() {
    servers.failingRanges.add(0);
    validateDueRanges(validator);
    advanceMinutes(1);
    validateDueRanges(validator);

    assertThat(getStatus().equalSince()).isNull();
    assertThat(formatStatus(true))
        .contains("15 of 16", "could not be compared: Too many tombstones.");
  }

  @Test
  void discardsAComparisonWithAnOutdatedDefinition() {
    servers.differingRanges.add(0);
    servers.duringComparison = () -> servers.isDefinitionCurrent = false;

    validateNextRange(validator);

    assertThat(servers.state).isNull();
    assertThat(servers.repairedRanges).isEmpty();
  }

  @Test
  void warnsIfNothingRunsItOrItIsOverdue() {
    assertThat(formatStatus(false))
        .contains("ks.t: healthy", "no console runs it", "./cdc console");

    validateDueRanges(validator);
    advanceMinutes(130);
    assertThat(formatStatus(true)).doesNotContain("warning");
    advanceMinutes(1);

    assertThat(formatStatus(true)).contains("was last checked", "--validation-rate");
  }

  @Test
  void theSchedulerQueriesNothingWhileNoRangeIsDue() {
    fixture.defineValidation("1h");
    poller.pollOnce();

    IntStream.range(0, 40).forEach(unused -> scheduler.runRound());

    assertThat(servers.comparedRanges).isEqualTo(ALL_RANGES);
    assertThat(servers.leaseCount).isEqualTo(16);
  }

  @Test
  void theSchedulerRegistersButWaitsWhileAStageIsBehind() {
    fixture.defineValidation("1h");
    fixture.isSinkAttached = false;
    poller.pollOnce();

    scheduler.runRound();

    assertThat(servers.leaseCount).isZero();
    assertThat(registeredTopics).containsExactly("persistent://public/default/wakeline-validators");
    scheduler.unregisterValidator();
    assertThat(registeredTopics).isEmpty();
  }

  @Test
  void theSchedulerReportsAResultThatItCannotStore() {
    fixture.defineValidation("1h");
    poller.pollOnce();
    servers.isWritable = false;
    scheduler.runRound();
    assertThat(scheduler.getErrors())
        .containsExactly("ks.t cannot be validated: Pulsar refused the write.");

    servers.isWritable = true;
    advanceMinutes(1);
    scheduler.runRound();

    assertThat(scheduler.getErrors()).isEmpty();
  }

  private void validateDueRanges(RangeValidator rangeValidator) {
    for (int stepCount = 0;
        validateNextRange(rangeValidator) <= fixture.now.toEpochMilli();
        stepCount++) {
      assertThat(stepCount).as("consecutive steps").isLessThan(100);
    }
  }

  private long validateNextRange(RangeValidator rangeValidator) {
    return rangeValidator.validateNextRange(fixture.createPipeline(), REPAIRING);
  }

  private void advanceMinutes(int minutes) {
    fixture.now = fixture.now.plus(Duration.ofMinutes(minutes));
  }

  private ValidationStatus getStatus() {
    return ValidationStatus.of(REPAIRING, true, servers.state);
  }

  private String formatStatus(boolean isRunning) {
    fixture.validation = ValidationStatus.of(REPAIRING, isRunning, servers.state);
    return StatusFormatter.formatStatus(fixture.createInventory().status());
  }
}
