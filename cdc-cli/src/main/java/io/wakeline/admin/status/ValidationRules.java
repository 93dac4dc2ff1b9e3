package io.wakeline.admin.status;

import io.wakeline.admin.text.UnitFormat;
import io.wakeline.admin.validation.ValidationStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Evaluates the results of a table's continuous validation. */
public final class ValidationRules {
  /** The subject of the findings. */
  public static final String SUBJECT = "validation";

  private static final int MAX_EXAMPLE_COUNT = 3;

  /** A range is overdue after twice the interval plus this time. */
  private static final Duration OVERDUE_MARGIN = Duration.ofMinutes(10);

  private ValidationRules() {}

  static List<DiagnosticResult> evaluateRules(TableStatus report, ValidationStatus validation) {
    if (!report.definition().hasIndex()) {
      return List.of(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "The definition has index: false, so there is no index to validate.",
              "Remove validation from the definition, and run: ./cdc apply"));
    }
    List<DiagnosticResult> findings = new ArrayList<>();
    if (validation.differenceCount() > 0) {
      findings.add(describeDifferences(report.table(), validation));
    }
    if (!validation.running()) {
      findings.add(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "It is defined, but no console runs it.",
              "Keep this running: ./cdc console"));
    } else if (validation.error() != null) {
      findings.add(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "A token range could not be compared: " + validation.error(),
              "It is retried. To reproduce the error: ./cdc verify " + report.table()));
    } else {
      checkSchedule(report.time(), validation).ifPresent(findings::add);
    }
    return findings;
  }

  /** Returns the text of the {@code validation} line in the status. */
  static String formatSummary(ValidationStatus validation) {
    if (validation.differenceCount() > 0) {
      return UnitFormat.formatCount(validation.differenceCount(), "difference");
    }
    String resultText =
        validation.equalSince() != null
            ? "every token range found equal since " + validation.equalSince()
            : validation.ranges().isEmpty()
                ? "no token range checked yet"
                : "%d of %d token ranges checked"
                    .formatted(validation.countCheckedRanges(), validation.ranges().size());
    return validation.repairedCount() == 0
        ? resultText
        : resultText
            + "; "
            + UnitFormat.formatCount(validation.repairedCount(), "difference")
            + " repaired";
  }

  private static DiagnosticResult describeDifferences(String table, ValidationStatus validation) {
    String examples =
        validation.ranges().stream()
            .flatMap(range -> range.examples().stream())
            .limit(MAX_EXAMPLE_COUNT)
            .collect(Collectors.joining(", "));
    return DiagnosticResult.ofProblem(
        SUBJECT,
        "The index differs from the table in %s (%s%s)."
            .formatted(
                UnitFormat.formatCount(validation.differenceCount(), "document"),
                examples,
                validation.differenceCount() > MAX_EXAMPLE_COUNT ? ", …" : ""),
        "./cdc verify %s --repair, which lists any document that it cannot repair. A running console then checks again."
            .formatted(table));
  }

  private static Optional<DiagnosticResult> checkSchedule(
      Instant now, ValidationStatus validation) {
    Duration interval = Duration.ofMillis(validation.intervalMillis());
    return validation.ranges().stream()
        .map(ValidationStatus.RangeStatus::checkedTime)
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .map(oldestCheckTime -> Duration.between(oldestCheckTime, now))
        .filter(age -> age.compareTo(interval.multipliedBy(2).plus(OVERDUE_MARGIN)) > 0)
        .map(
            age ->
                DiagnosticResult.ofWarning(
                    SUBJECT,
                    "A token range was last checked %s ago, but the interval is %s."
                        .formatted(
                            UnitFormat.formatDuration(age), UnitFormat.formatDuration(interval)),
                    "It waits while the pipeline is behind. Otherwise raise the console's --validation-rate, or the interval."));
  }
}
