package io.wakeline.admin.apply;

import io.wakeline.admin.plan.PlanStep;
import java.util.List;

/**
 * The changes that make the cluster follow {@code request}. Execute {@code steps} in order, and
 * then call {@link ApplyService#completePlan}.
 */
public record ApplyPlan(ApplyRequest request, List<TablePlan> tables, List<PlanStep> steps) {
  public boolean hasChanges() {
    return !steps.isEmpty()
        || tables.stream().anyMatch(table -> table.needsReindex() || table.needsCompaction());
  }
}
