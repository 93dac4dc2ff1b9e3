package io.wakeline.admin.apply;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ParallelQueries;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PipelineResolver;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.config.DeclaredTables;
import io.wakeline.admin.definition.DefinitionAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.TableDefinitions.TableEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans {@code apply} and {@code enable}. Planning changes nothing and checks all preconditions, so
 * a rejected request leaves no partial changes.
 */
public final class ApplyPlanner {
  private record TableOutcome(
      TablePlan plan, List<PlanStep> topicSteps, List<DefinitionError> errors) {}

  private final DeclaredTables declaredTables;
  private final CassandraGateway cassandra;
  private final PipelineLoader pipelineLoader;
  private final TableInspector inspector;
  private final DefinitionChecker checker;
  private final StepPlanner stepPlanner;

  public ApplyPlanner(
      DeclaredTables declaredTables,
      CassandraGateway cassandra,
      PipelineLoader pipelineLoader,
      TableInspector inspector,
      DefinitionChecker checker,
      StepPlanner stepPlanner) {
    this.declaredTables = declaredTables;
    this.cassandra = cassandra;
    this.pipelineLoader = pipelineLoader;
    this.inspector = inspector;
    this.checker = checker;
    this.stepPlanner = stepPlanner;
  }

  /**
   * Returns the plan for {@code request}, or throws one exception that lists every error in the
   * definitions.
   */
  public ApplyPlan createPlan(ApplyRequest request) {
    CassandraTableName onlyTable = request.table();
    if (onlyTable == null
        && declaredTables.definitions().getEntries().isEmpty()
        && declaredTables.errors().isEmpty()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "No table is declared. Give --config a file with a tables section; see docs/table-definitions.md.");
    }
    Map<CassandraTableName, Boolean> cdcFlags = cassandra.readCdcFlags();
    List<DefinitionError> errors = new ArrayList<>(declaredTables.errors());
    // An entry with a misspelt name may have been meant to hide columns of onlyTable.
    NavigableMap<CassandraTableName, TableEntry> entries =
        TableEntryResolver.resolveEntries(declaredTables.definitions(), cdcFlags.keySet(), errors);
    errors.addAll(DefinitionChecker.checkIndexNames(entries));
    PipelineResolver resolver = pipelineLoader.loadPipelines();
    TableEntry onlyEntry = onlyTable == null ? null : entries.get(onlyTable);
    // The exclusions of a wildcard are checked against all its tables, also if only one is applied.
    List<TablePipeline> checkedPipelines =
        resolver.getPipelines(
            entries.keySet().stream()
                .filter(table -> onlyTable == null || Objects.equals(entries.get(table), onlyEntry))
                .toList());
    checkedPipelines.stream()
        .collect(
            Collectors.groupingBy(
                pipeline -> Objects.requireNonNull(entries.get(pipeline.table()))))
        .forEach(
            (entry, entryPipelines) ->
                errors.addAll(checker.checkExclusions(entry, entryPipelines)));
    List<TablePipeline> pipelines =
        onlyTable == null ? checkedPipelines : List.of(resolver.getPipeline(onlyTable));
    List<TableOutcome> outcomes =
        ParallelQueries.mapInParallel(
            pipelines,
            pipeline ->
                planTable(
                    request,
                    pipeline,
                    entries.get(pipeline.table()),
                    cdcFlags.getOrDefault(pipeline.table(), false)));
    outcomes = checkChangeTables(outcomes);
    outcomes.forEach(outcome -> errors.addAll(outcome.errors()));
    if (!errors.isEmpty()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          errors.stream()
              .distinct()
              .sorted(Comparator.comparingInt(DefinitionError::line))
              .map(DefinitionError::toString)
              .collect(Collectors.joining("\n", "", "\nNothing was changed.")));
    }
    List<TablePlan> tables = outcomes.stream().map(TableOutcome::plan).toList();
    return new ApplyPlan(
        request,
        tables,
        stepPlanner.planSteps(
            request,
            tables,
            outcomes.stream().flatMap(outcome -> outcome.topicSteps().stream()).toList()));
  }

  private TableOutcome planTable(
      ApplyRequest request, TablePipeline pipeline, @Nullable TableEntry entry, boolean hasCdc) {
    boolean declaresIndex = entry == null || entry.definition().index() != null;
    boolean needsSearch =
        (request.withSink() && declaresIndex) || (entry != null && !pipeline.sinks().isEmpty());
    TableFacts facts = inspector.readFacts(pipeline, hasCdc, needsSearch);
    TablePlan plan = inspector.addCompactionCost(TablePlanner.planTable(facts, entry));
    if (entry == null) {
      if (facts.isDefinitionLost()) {
        throw DefinitionAdmin.createLostException(pipeline.table());
      }
      checker.requireReadable(plan);
      return new TableOutcome(
          addNotes(facts, plan),
          stepPlanner.planTopics(pipeline, request.partitionCount()),
          List.of());
    }
    List<DefinitionError> errors = new ArrayList<>(checker.checkPlan(plan, entry, needsSearch));
    checker.checkRowTopic(plan, entry).ifPresent(errors::add);
    List<PlanStep> topicSteps = List.of();
    try {
      topicSteps =
          stepPlanner.planTopics(
              plan.getTargetPipeline(),
              request.partitionCount() != null
                  ? request.partitionCount()
                  : entry.definition().partitions());
    } catch (AdminException e) {
      errors.add(DefinitionChecker.toError(e, entry, "partitions"));
    }
    return new TableOutcome(errors.isEmpty() ? addNotes(facts, plan) : plan, topicSteps, errors);
  }

  /** Adds the findings of {@link ChangeTablesChecker} to each table that has excluded columns. */
  private List<TableOutcome> checkChangeTables(List<TableOutcome> outcomes) {
    if (outcomes.stream()
        .allMatch(outcome -> outcome.plan().target().definition().excludeColumns().isEmpty())) {
      return outcomes;
    }
    ChangeTablesChecker agents = ChangeTablesChecker.readAgentSettings(cassandra);
    return ParallelQueries.mapInParallel(
        outcomes,
        outcome -> {
          TablePlan plan = outcome.plan();
          if (!checker.excludesColumns(plan)) {
            return outcome;
          }
          List<DefinitionError> errors = new ArrayList<>(outcome.errors());
          agents.findError(plan.getTable(), plan.target().sourceLines()).ifPresent(errors::add);
          return new TableOutcome(
              agents.findNote().map(plan::withNote).orElse(plan), outcome.topicSteps(), errors);
        });
  }

  private TablePlan addNotes(TableFacts facts, TablePlan plan) {
    return facts.isIndexed()
            && !facts.isDefinitionLost()
            && !plan.needsReindex()
            && plan.target().live() != null
        ? inspector.addIndexNotes(plan)
        : plan;
  }
}
