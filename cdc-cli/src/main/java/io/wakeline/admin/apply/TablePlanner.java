package io.wakeline.admin.apply;

import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.definition.TableDefinitions.TableEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a declared definition changes for one table, and what that costs. It does no I/O.
 */
final class TablePlanner {
  private TablePlanner() {}

  /** Returns the plan for {@code entry}. Without an entry, the table keeps its definition. */
  static TablePlan planTable(TableFacts facts, @Nullable TableEntry entry) {
    StoredDefinition current = facts.pipeline().definition();
    List<PlanCost> costs = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    if (current.paused()) {
      notes.add("It stays paused. To continue: ./cdc resume " + facts.pipeline().table());
    }
    if (!facts.isCaptured()) {
      costs.add(
          new PlanCost(
              PlanCost.CostKind.SNAPSHOT, "its existing rows are read and published once"));
    }
    if (entry == null) {
      return new TablePlan(facts.pipeline(), current, false, List.of(), costs, notes);
    }

    TableDefinition declared = entry.definition();
    // After a loss, the current definition is a default that does not describe the index.
    IndexAction action =
        IndexAction.selectAction(
            current, declared.index(), facts.isIndexed() && !facts.isDefinitionLost());
    if (facts.isDefinitionLost()) {
      notes.add(
          "Pulsar has lost its definition, so this one is stored again. Documents that do not follow it are rewritten.");
    } else if (facts.isCaptured()) {
      describeCosts(current.definition(), declared, action, costs, notes);
    }
    RowTopicCosts.describeCosts(facts, declared, costs, notes);
    if (action == IndexAction.REINDEX) {
      costs.add(
          new PlanCost(
              PlanCost.CostKind.REINDEX,
              "every row is written to a new index, which needs its own disk space; searches use the live one until it is verified"));
    }
    if (action == IndexAction.DETACH && facts.isIndexed()) {
      notes.add("Its index is no longer updated. It is not deleted.");
    }

    StoredDefinition target =
        applyAction(current.withDefinition(declared, entry.sourceLines()), action);
    boolean isUnchanged =
        !facts.isDefinitionLost()
            && declared.equals(current.definition())
            && (action == IndexAction.NONE || action == IndexAction.REINDEX);
    // The live index, and not the last applied definition, is the baseline, so that an interrupted
    // reindex shows.
    IndexGeneration live = current.live();
    TableDefinition baseline = current.definition().withIndex(live == null ? null : live.index());
    return new TablePlan(
        facts.pipeline(),
        isUnchanged ? current : target.withRevision(current.revision() + 1),
        action == IndexAction.REINDEX,
        DefinitionChange.findChanges(baseline, declared),
        costs,
        notes);
  }

  private static void describeCosts(
      TableDefinition current,
      TableDefinition declared,
      IndexAction action,
      List<PlanCost> costs,
      List<String> notes) {
    if (!current.getColumnPattern().equals(declared.getColumnPattern())) {
      costs.add(
          new PlanCost(
              PlanCost.CostKind.SNAPSHOT,
              "every row is published again, with the new set of columns"));
      if (!current.excludeColumns().containsAll(declared.excludeColumns())
          || (declared.columns() != null && !declared.columns().equals(current.columns()))) {
        notes.add(
            "Earlier events keep their columns until the retention of their topic removes them.");
      }
    } else if (action == IndexAction.CREATE) {
      costs.add(
          new PlanCost(
              PlanCost.CostKind.SNAPSHOT, "every row is published again, to fill the index"));
    } else if (action == IndexAction.REWRITE) {
      costs.add(
          new PlanCost(
              PlanCost.CostKind.SNAPSHOT, "every document is rewritten in the live index"));
    }
  }

  private static StoredDefinition applyAction(StoredDefinition stored, IndexAction action) {
    IndexDefinition index = stored.definition().index();
    if (index == null) {
      return stored.withGenerations(null, null);
    }
    if (action == IndexAction.REINDEX) {
      return stored;
    }
    IndexGeneration live = stored.live();
    return stored.withGenerations(
        new IndexGeneration(live == null ? 0 : live.number(), index, stored.sourceLines()),
        stored.standby());
  }
}
