package io.wakeline.admin.apply;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.TableDefinition;
import java.util.List;

/** Describes what a change of {@code rowTopic} or {@code diffTopic} costs. It does no I/O. */
final class RowTopicCosts {
  private RowTopicCosts() {}

  /** Appends to {@code costs} and {@code notes}. */
  static void describeCosts(
      TableFacts facts, TableDefinition declared, List<PlanCost> costs, List<String> notes) {
    TablePipeline current = facts.pipeline();
    TablePipeline target =
        current.withDefinition(current.definition().withDefinition(declared, SourceLines.NONE));
    if (target.hasRowTopic() && !current.hasRowTopic()) {
      if (costs.stream().noneMatch(cost -> cost.kind() == PlanCost.CostKind.SNAPSHOT)) {
        costs.add(
            new PlanCost(
                PlanCost.CostKind.SNAPSHOT, "every row is published again, to fill the row topic"));
      }
      costs.add(
          new PlanCost(
              PlanCost.CostKind.STORAGE,
              "the row topic keeps a copy of the table in Pulsar, and the row function another on its disk"));
    }
    if (target.hasDiffTopic() && !current.hasDiffTopic()) {
      costs.add(
          new PlanCost(
              PlanCost.CostKind.STORAGE,
              "the diff topic gets one event for each existing row, and then both images of each change"));
    }
    if (current.hasRowTopic() && !target.hasRowTopic()) {
      notes.add("Its row topic is deleted, with the subscriptions and unread messages.");
    }
    if (current.hasDiffTopic() && !target.hasDiffTopic()) {
      notes.add("Its diff topic is deleted, with the subscriptions and unread messages.");
    }
  }
}
