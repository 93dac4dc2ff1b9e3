package io.wakeline.admin.status;

import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.StoredDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Evaluates a table's stored definition against the revisions that the connectors obey. */
public final class DefinitionRules {
  public static final String LOST_TEXT =
      "Pulsar has lost the table's stored definition: its topic was deleted, or its backlog was discarded.";
  public static final String LOST_FIX =
      "Give the table an entry under tables in the config file, and run: ./cdc apply";

  /** A running connector adopts a revision, and writes a checkpoint, well within this time. */
  public static final Duration ADOPTION_TIMEOUT = Duration.ofSeconds(45);

  private static final String SUBJECT = "table";

  private DefinitionRules() {}

  /**
   * Returns the message for a {@code stage} that keeps writing checkpoints without any revision.
   */
  public static String describeOutdatedStage(PipelineStage stage) {
    return "The " + stage + " is too old to obey table definitions, and ignores this table's.";
  }

  static List<DiagnosticResult> evaluateRules(TableStatus report, StoredDefinition definition) {
    if (report.definition().isLost()) {
      return List.of(DiagnosticResult.ofProblem(SUBJECT, LOST_TEXT, LOST_FIX));
    }
    List<DiagnosticResult> findings = new ArrayList<>();
    checkAdoption(PipelineStage.ENGINE, report.engine().stageStatus(), definition)
        .ifPresent(findings::add);
    checkAdoption(PipelineStage.SINK, report.index().sink(), definition).ifPresent(findings::add);
    RowFunctionStatus rowFunction = report.rowFunction();
    if (rowFunction != null) {
      checkAdoption(PipelineStage.ROW_FUNCTION, rowFunction.stageStatus(), definition)
          .ifPresent(findings::add);
    }
    if (definition.paused()) {
      findings.add(
          DiagnosticResult.ofProblem(
              SUBJECT,
              "It is paused. Its writes wait in the log topic.",
              "./cdc resume " + report.table()));
    }
    IndexGeneration live = definition.live();
    IndexGeneration standby = definition.standby();
    if (live != null && standby != null && standby.number() > live.number()) {
      findings.add(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "The sink also writes generation %d of its index, which readers do not search yet."
                  .formatted(standby.number()),
              "Unless a command is running, complete the reindex: ./cdc reindex "
                  + report.table()));
    } else if (live != null && !live.index().equals(definition.definition().index())) {
      findings.add(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "Its index does not follow the definition that was last applied.",
              "./cdc plan, then ./cdc apply"));
    }
    return findings;
  }

  /** A revision is the time of its change, so a much later checkpoint must name it. */
  private static Optional<DiagnosticResult> checkAdoption(
      PipelineStage stage, TableStatus.StageStatus stageStatus, StoredDefinition definition) {
    TableStatus.CheckpointStatus checkpoint = stageStatus.checkpoint();
    Instant writeTime = checkpoint.writeTime();
    if (writeTime == null
        || checkpoint.definitionRevision() >= definition.revision()
        || !checkpoint.problems().isEmpty()
        || writeTime.isBefore(Instant.ofEpochMilli(definition.revision()).plus(ADOPTION_TIMEOUT))) {
      return Optional.empty();
    }
    return Optional.of(
        checkpoint.definitionRevision() == 0
            ? DiagnosticResult.ofProblem(
                stage.toString(), describeOutdatedStage(stage), "Upgrade the connector.")
            : DiagnosticResult.ofProblem(
                stage.toString(),
                "It obeys revision %d of the definition; expected %d."
                    .formatted(checkpoint.definitionRevision(), definition.revision()),
                "Read the connector's log."));
  }
}
