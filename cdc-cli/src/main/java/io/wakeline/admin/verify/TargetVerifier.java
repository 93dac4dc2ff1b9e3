package io.wakeline.admin.verify;

import io.wakeline.admin.client.ResyncSignal;
import java.util.function.Consumer;

/** Compares a table with one of its copies: the index, or the row topic. */
public interface TargetVerifier {
  /** Passes each difference to {@code differenceConsumer}. */
  VerificationResult verifyTable(
      VerificationRequest request, Consumer<DocumentDifference> differenceConsumer);

  /**
   * Like {@link #verifyTable}, and also adds the row of each difference to {@code repairSignal}.
   */
  VerificationResult planRepair(
      VerificationRequest request,
      ResyncSignal repairSignal,
      Consumer<DocumentDifference> differenceConsumer);

  /**
   * Sends {@code repairSignal}, waits for the pipeline, and passes each remaining difference to
   * {@code differenceConsumer}.
   */
  VerificationResult repairTable(
      VerificationRequest request,
      ResyncSignal repairSignal,
      Consumer<DocumentDifference> differenceConsumer);
}
