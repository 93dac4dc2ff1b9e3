package io.wakeline.admin.apply;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.definition.StoredDefinition;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code apply} changes for one table.
 *
 * @param current the pipeline as it is
 * @param target the definition to store, with a later revision than the current one; or else the
 *     current one
 * @param needsReindex whether the target's index is reached by a reindex, after the connectors obey
 *     {@code target}
 * @param notes consequences and advice that need no action from this command
 */
public record TablePlan(
    TablePipeline current,
    StoredDefinition target,
    boolean needsReindex,
    List<DefinitionChange> changes,
    List<PlanCost> costs,
    List<String> notes) {
  public CassandraTableName getTable() {
    return current.table();
  }

  TablePlan withNote(String note) {
    return new TablePlan(
        current,
        target,
        needsReindex,
        changes,
        costs,
        Stream.concat(notes.stream(), Stream.of(note)).toList());
  }

  TablePlan withCost(PlanCost cost) {
    return new TablePlan(
        current,
        target,
        needsReindex,
        changes,
        Stream.concat(costs.stream(), Stream.of(cost)).toList(),
        notes);
  }

  /** Returns whether the row topic is compacted, after the connectors obey {@code target}. */
  public boolean needsCompaction() {
    return costs.stream().anyMatch(cost -> cost.kind() == PlanCost.CostKind.COMPACTION);
  }

  boolean storesDefinition() {
    return target.revision() > current.definition().revision();
  }

  TablePipeline getTargetPipeline() {
    return current.withDefinition(target);
  }
}
