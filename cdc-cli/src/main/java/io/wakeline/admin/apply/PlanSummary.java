package io.wakeline.admin.apply;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.admin.text.CredentialRedactor;
import java.util.List;

/** An {@link ApplyPlan} without its actions. It defines the layout of {@code plan --json}. */
public record PlanSummary(
    @JsonProperty("upToDate") boolean isUpToDate,
    @JsonProperty("tables") List<TableSummary> tables,
    @JsonProperty("steps") List<StepSummary> steps) {

  /** What changes for one table, and what that costs. */
  public record TableSummary(
      String table, List<DefinitionChange> changes, List<PlanCost> costs, List<String> notes) {}

  /** One step, and its equivalent CQL or shell command. */
  public record StepSummary(String step, String command) {}

  public static PlanSummary of(ApplyPlan plan) {
    return new PlanSummary(
        !plan.hasChanges(),
        plan.tables().stream()
            .map(
                table ->
                    new TableSummary(
                        table.getTable().toString(), table.changes(), table.costs(), table.notes()))
            .toList(),
        plan.steps().stream()
            .map(
                step ->
                    new StepSummary(
                        step.summary(), CredentialRedactor.redactUrlCredentials(step.command())))
            .toList());
  }
}
