package io.wakeline.cli.output;

import io.wakeline.admin.apply.ApplyPlan;
import io.wakeline.admin.apply.DefinitionChange;
import io.wakeline.admin.apply.PlanSummary;
import io.wakeline.admin.apply.TablePlan;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.admin.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Prints the differences and costs of an {@link ApplyPlan}. */
public final class PlanPrinter {
  private PlanPrinter() {}

  /** Prints the whole plan as one result. */
  public static void printPlan(ApplyPlan plan, ConsolePrinter terminal) {
    terminal.printResult(PlanSummary.of(plan), () -> formatPlan(plan));
  }

  /** Prints the tables that have a difference, a cost or a note, as notices. */
  public static void printTableNotices(ApplyPlan plan, ConsolePrinter terminal) {
    formatTables(plan).forEach(terminal::printNotice);
  }

  private static String formatPlan(ApplyPlan plan) {
    List<String> parts = new ArrayList<>(formatTables(plan));
    List<String> steps =
        Stream.of(
                plan.steps().stream().map(PlanStep::summary),
                plan.tables().stream()
                    .filter(TablePlan::needsReindex)
                    .map(table -> "Reindex " + table.getTable()),
                plan.tables().stream()
                    .filter(TablePlan::needsCompaction)
                    .map(table -> "Compact the row topic of " + table.getTable()))
            .flatMap(summaries -> summaries)
            .toList();
    parts.add(
        steps.isEmpty()
            ? "No changes: "
                + UnitFormat.formatCount(plan.tables().size(), "table")
                + " up to date."
            : "Steps of ./cdc apply:\n  " + String.join("\n  ", steps));
    return String.join("\n\n", parts);
  }

  private static List<String> formatTables(ApplyPlan plan) {
    List<String> texts = new ArrayList<>();
    for (TablePlan table : plan.tables()) {
      List<String> lines = new ArrayList<>();
      table.changes().forEach(change -> lines.add(formatChange(change)));
      table
          .costs()
          .forEach(
              cost ->
                  lines.add(
                      "cost: "
                          + cost.kind().name().toLowerCase(Locale.ROOT)
                          + " ("
                          + cost.reason()
                          + ")"));
      table.notes().forEach(note -> lines.add("note: " + note));
      if (!lines.isEmpty()) {
        texts.add(table.getTable() + "\n  " + String.join("\n  ", lines));
      }
    }
    return texts;
  }

  private static String formatChange(DefinitionChange change) {
    if (change.oldValue() == null) {
      return "+ " + change.path() + ": " + change.newValue();
    }
    return change.newValue() == null
        ? "- " + change.path() + ": " + change.oldValue()
        : "~ " + change.path() + ": " + change.oldValue() + " -> " + change.newValue();
  }
}
