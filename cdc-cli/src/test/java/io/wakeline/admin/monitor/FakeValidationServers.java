package io.wakeline.admin.monitor;

import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.validation.RangeComparison;
import io.wakeline.admin.validation.ValidationLease;
import io.wakeline.admin.validation.ValidationState;
import io.wakeline.token.TokenRange;
import io.wakeline.topic.TokenRangePartitioner;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The stored state and the index of one table with 16 ranges, which several validators may share.
 */
final class FakeValidationServers implements RangeComparator {
  final List<Integer> comparedRanges = new ArrayList<>();
  final List<Integer> repairedRanges = new ArrayList<>();
  final Set<Integer> differingRanges = new HashSet<>();
  final Set<Integer> failingRanges = new HashSet<>();
  Runnable duringComparison = () -> {};
  Runnable duringRepair = () -> {};
  boolean isRepairEffective = true;
  boolean isDefinitionCurrent = true;
  boolean isWritable = true;
  int leaseCount;
  ValidationState state;

  private final InstantSource clock;
  private boolean isLeased;

  FakeValidationServers(InstantSource clock) {
    this.clock = clock;
  }

  RangeValidator createValidator(boolean isReadOnly) {
    return new RangeValidator(pipeline -> tryAcquireLease(), this, clock, isReadOnly);
  }

  @Override
  public void requireCdc(TablePipeline pipeline) {}

  @Override
  public boolean isDefinitionCurrent(TablePipeline pipeline) {
    return isDefinitionCurrent;
  }

  @Override
  public long estimateRowCount(TablePipeline pipeline) {
    return 0;
  }

  @Override
  public RangeComparison compareRange(
      TablePipeline pipeline, TokenRange range, ResyncSignal signal) {
    comparedRanges.add(getRangeIndex(range));
    duringComparison.run();
    if (failingRanges.contains(getRangeIndex(range))) {
      throw new AdminException(ErrorKind.FAILED, "Too many tombstones.");
    }
    return createComparison(range);
  }

  @Override
  public RangeComparison repairRange(
      TablePipeline pipeline, TokenRange range, ResyncSignal signal) {
    repairedRanges.add(getRangeIndex(range));
    duringRepair.run();
    if (isRepairEffective) {
      differingRanges.remove(getRangeIndex(range));
    }
    return createComparison(range);
  }

  private RangeComparison createComparison(TokenRange range) {
    List<String> examples =
        differingRanges.contains(getRangeIndex(range)) ? List.of("missing 42") : List.of();
    return new RangeComparison(clock.millis(), 10, examples.size(), examples);
  }

  private static int getRangeIndex(TokenRange range) {
    return TokenRangePartitioner.getTopicPartition(range.getFirstToken(), 16);
  }

  private Optional<ValidationLease> tryAcquireLease() {
    if (isLeased) {
      return Optional.empty();
    }
    isLeased = true;
    leaseCount++;
    return Optional.of(
        new ValidationLease() {
          @Override
          public Optional<ValidationState> readState() {
            return Optional.ofNullable(state);
          }

          @Override
          public void writeState(ValidationState newState) {
            if (!isWritable) {
              throw new AdminException(ErrorKind.UNREACHABLE, "Pulsar refused the write.");
            }
            state = newState;
          }

          @Override
          public void close() {
            isLeased = false;
          }
        });
  }
}
