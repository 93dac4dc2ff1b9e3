package io.wakeline.admin.monitor;

import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.validation.RangeComparison;
import io.wakeline.token.TokenRange;

/** The server operations of validation. Each blocks, and limits the rate at which it reads rows. */
interface RangeComparator {
  /** Throws unless the table of {@code pipeline} has CDC on. */
  void requireCdc(TablePipeline pipeline);

  /** Returns whether {@code pipeline} still has the stored definition of its table. */
  boolean isDefinitionCurrent(TablePipeline pipeline);

  long estimateRowCount(TablePipeline pipeline);

  /** Compares {@code range}, and adds the row of each difference to {@code repairSignal}. */
  RangeComparison compareRange(TablePipeline pipeline, TokenRange range, ResyncSignal repairSignal);

  /** Sends {@code repairSignal}, waits for the sink, and compares {@code range} again. */
  RangeComparison repairRange(TablePipeline pipeline, TokenRange range, ResyncSignal repairSignal);
}
