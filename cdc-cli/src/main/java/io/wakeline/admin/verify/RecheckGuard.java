package io.wakeline.admin.verify;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.status.PipelineStage;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Confirms the batches of one verification, for as long as the pipeline allows a recheck. */
final class RecheckGuard {
  private final DifferenceRechecker rechecker;
  private final VerificationRequest request;
  private final PipelineStage lastStage;
  private boolean isRecheckEnabled = true;

  RecheckGuard(
      DifferenceRechecker rechecker, VerificationRequest request, PipelineStage lastStage) {
    this.rechecker = rechecker;
    this.request = request;
    this.lastStage = lastStage;
  }

  /**
   * Returns the candidates that a recheck confirms. If the pipeline is not running or times out, no
   * recheck is possible, and every candidate with a row position is returned, unless the request
   * requires a recheck.
   *
   * @param comparison returns the present differences at the given row positions
   */
  List<DocumentDifference> confirmCandidates(
      List<DocumentDifference> candidates,
      Function<Set<String>, List<DocumentDifference>> comparison) {
    if (isRecheckEnabled) {
      String reason =
          "The pipeline is not running. See: ./cdc status " + request.pipeline().table();
      try {
        if (request.requiresRecheck()
            || rechecker.isPipelineRunning(request.pipeline(), lastStage)) {
          return rechecker.confirmDifferences(request, lastStage, candidates, comparison);
        }
      } catch (AdminException e) {
        if (request.requiresRecheck() || e.getKind() != ErrorKind.TIMEOUT) {
          throw e;
        }
        reason = e.getMessage();
      }
      isRecheckEnabled = false;
      request
          .progressListener()
          .onNotice(reason + "\nSo what follows may include writes that have yet to arrive.");
    }
    return candidates.stream().filter(candidate -> candidate.rowPosition() != null).toList();
  }
}
