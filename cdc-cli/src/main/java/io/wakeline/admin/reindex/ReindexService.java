package io.wakeline.admin.reindex;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.definition.DefinitionAdmin;
import io.wakeline.admin.definition.RevisionWaiter;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a table's index with a new generation. Each method continues from the stored definition,
 * so it can be repeated after an interruption, and returns the pipeline with its new definition.
 */
public final class ReindexService {
  private final CassandraGateway cassandra;
  private final DefinitionAdmin definitionAdmin;
  private final RevisionWaiter revisionWaiter;
  private final GenerationCatalog catalog;
  private final GenerationWaiter waiter;
  private final SwitchGuard guard;

  public ReindexService(
      CassandraGateway cassandra,
      DefinitionAdmin definitionAdmin,
      RevisionWaiter revisionWaiter,
      GenerationCatalog catalog,
      GenerationWaiter waiter,
      SwitchGuard guard) {
    this.cassandra = cassandra;
    this.definitionAdmin = definitionAdmin;
    this.revisionWaiter = revisionWaiter;
    this.catalog = catalog;
    this.waiter = waiter;
    this.guard = guard;
  }

  /** Reindexes to the index of the definition that was last applied. */
  public TablePipeline reindexTable(
      TablePipeline pipeline, ReindexOptions options, ProgressListener listener) {
    StoredDefinition definition = pipeline.definition();
    return reindexTable(
        pipeline,
        Objects.requireNonNullElse(definition.definition().index(), pipeline.generation().index()),
        definition.sourceLines(),
        options,
        listener);
  }

  /**
   * Builds a generation for {@code target} beside the live one, verifies it, and switches to it.
   */
  public TablePipeline reindexTable(
      TablePipeline pipeline,
      IndexDefinition target,
      SourceLines sourceLines,
      ReindexOptions options,
      ProgressListener listener) {
    requireRunnable(pipeline);
    cassandra.requireCdc(pipeline.table());
    TablePipeline current = pipeline;
    boolean isSwitchPending = catalog.isSwitchPending(pipeline);
    if (isSwitchPending) {
      waiter.awaitSwitched(pipeline, options.timeout(), listener);
    }
    if (!(isSwitchPending
        && pipeline.generation().isNewer()
        && pipeline.generation().index().equals(target))) {
      current = buildAndSwitch(pipeline, target, sourceLines, options, listener);
    }
    return options.deleteOld() ? deleteStandby(current, options.timeout(), listener) : current;
  }

  /**
   * Finishes what an interrupted {@link #reindexTable} has left after it made the new generation
   * live.
   */
  public TablePipeline completeSwitch(
      TablePipeline pipeline, ReindexOptions options, ProgressListener listener) {
    if (catalog.isSwitchPending(pipeline)) {
      waiter.awaitSwitched(pipeline, options.timeout(), listener);
    }
    return options.deleteOld() && pipeline.generation().isNewer()
        ? deleteStandby(pipeline, options.timeout(), listener)
        : pipeline;
  }

  /** Switches back to the previous generation, which the sink has kept up to date. */
  public TablePipeline rollBack(
      TablePipeline pipeline, Duration timeout, ProgressListener listener) {
    requireRunnable(pipeline);
    boolean isSwitchPending = catalog.isSwitchPending(pipeline);
    if (pipeline.generation().isNewer()) {
      // During a switch, readers still search the previous generation, which receives no events.
      if (!isSwitchPending) {
        waiter.awaitCaughtUp(selectStandby(pipeline), timeout, listener);
      }
      return swapGenerations(pipeline, timeout, listener);
    } else if (isSwitchPending) {
      waiter.awaitSwitched(pipeline, timeout, listener);
      return pipeline;
    }
    throw new AdminException(
        ErrorKind.FAILED,
        "%s has no previous generation to roll back to.%s"
            .formatted(
                pipeline.table(),
                pipeline.generation().isOlder()
                    ? " To delete the next one: ./cdc reindex "
                        + pipeline.table()
                        + " --delete-standby"
                    : ""));
  }

  /**
   * Stops writing the standby generation, and deletes its index and those of earlier generations.
   */
  public TablePipeline deleteStandby(
      TablePipeline pipeline, Duration timeout, ProgressListener listener) {
    requireRunnable(pipeline);
    if (catalog.isSwitchPending(pipeline)) {
      waiter.awaitSwitched(pipeline, timeout, listener);
    }
    List<TableIndex> indices = catalog.findInactiveIndices(pipeline);
    TablePipeline updated = pipeline;
    if (pipeline.definition().standby() != null) {
      updated = storeGenerations(pipeline, pipeline.generation().generation(), null);
    }
    // A sink that still wrote the standby generation would create its index again.
    revisionWaiter.awaitRevision(updated, new PollingDeadline(timeout), listener);
    for (TableIndex index : indices) {
      listener.onNotice(
          catalog.deleteOwnedIndex(updated, index)
              ? "Deleted the index " + index.getName() + "."
              : "The index "
                  + index.getName()
                  + " is no longer written. It was not made by the sink, or holds other tables, so it is left to you.");
    }
    return updated;
  }

  private TablePipeline buildAndSwitch(
      TablePipeline pipeline,
      IndexDefinition target,
      SourceLines sourceLines,
      ReindexOptions options,
      ProgressListener listener) {
    guard.requireReplaceable(pipeline);
    IndexGeneration live = pipeline.generation().generation();
    IndexGeneration next = chooseNextGeneration(pipeline, target, sourceLines, listener);
    Optional<String> liveError = waiter.findError(pipeline);
    if (liveError.isPresent() && options.force()) {
      // A stopped live generation also stops its standby. During a switch, only the new one is
      // written.
      listener.onNotice(
          "The live index is stopped. Switching to generation %d, unverified, once it is complete."
              .formatted(next.number()));
      TablePipeline switched = storeGenerations(pipeline, next, live);
      waiter.awaitSwitched(switched, options.timeout(), listener);
      return switched;
    } else if (liveError.isPresent()) {
      throw new AdminException(
          ErrorKind.FAILED,
          "The live index of %s is stopped: %s%nFix the cause, or replace the index without verification: ./cdc reindex %1$s --force"
              .formatted(pipeline.table(), liveError.get()));
    }
    TablePipeline building = storeGenerations(pipeline, live, next);
    revisionWaiter.awaitRevision(building, new PollingDeadline(options.timeout()), listener);
    TablePipeline standby = selectStandby(building);
    waiter.awaitCaughtUp(standby, options.timeout(), listener);
    List<String> objections = guard.findObjections(standby, options.timeout(), listener);
    if (!objections.isEmpty() && !options.force()) {
      throw new AdminException(
          ErrorKind.FAILED,
          "Readers of %s stay on the live index, and generation %d is kept.%n  %s%nTo switch all the same: ./cdc reindex %1$s --force"
              .formatted(pipeline.table(), next.number(), String.join("\n  ", objections)));
    }
    objections.forEach(listener::onNotice);
    // The live index is not written during the switch, so the standby must not have fallen behind.
    waiter.awaitComplete(standby, options.timeout(), listener);
    return swapGenerations(building, options.timeout(), listener);
  }

  private IndexGeneration chooseNextGeneration(
      TablePipeline pipeline,
      IndexDefinition target,
      SourceLines sourceLines,
      ProgressListener listener) {
    IndexGeneration standby = pipeline.definition().standby();
    if (standby != null && pipeline.generation().isOlder() && standby.index().equals(target)) {
      listener.onNotice(
          "Continuing with generation %d of %s.".formatted(standby.number(), pipeline.table()));
      return standby;
    }
    if (standby != null) {
      listener.onNotice(
          "Generation %d is no longer written. Its index stays until: ./cdc reindex %s --delete-standby"
              .formatted(standby.number(), pipeline.table()));
    }
    IndexGeneration next = catalog.createNextGeneration(pipeline, target, sourceLines);
    listener.onNotice(
        "Building generation %d of %s beside the live index."
            .formatted(next.number(), pipeline.table()));
    return next;
  }

  private TablePipeline swapGenerations(
      TablePipeline pipeline, Duration timeout, ProgressListener listener) {
    TablePipeline swapped =
        storeGenerations(
            pipeline,
            selectStandby(pipeline).generation().generation(),
            pipeline.generation().generation());
    waiter.awaitSwitched(swapped, timeout, listener);
    return swapped;
  }

  /**
   * Stores a new revision even if nothing changes, which makes the sink retry a suspended standby.
   */
  private TablePipeline storeGenerations(
      TablePipeline pipeline, IndexGeneration live, @Nullable IndexGeneration standby) {
    StoredDefinition definition = pipeline.definition();
    return pipeline.withDefinition(
        definitionAdmin.replaceDefinition(
            pipeline,
            definition.withGenerations(live, standby).withRevision(definition.revision() + 1)));
  }

  private static TablePipeline selectStandby(TablePipeline pipeline) {
    return pipeline.withGeneration(pipeline.generation().findOther().orElseThrow());
  }

  private void requireRunnable(TablePipeline pipeline) {
    definitionAdmin.requireKnownDefinition(pipeline);
    if (!pipeline.hasIndex()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          pipeline.table() + " has index: false, so it has no index generations.");
    }
    if (pipeline.definition().paused()) {
      throw new AdminException(
          ErrorKind.FAILED, "%s is paused. Run: ./cdc resume %1$s".formatted(pipeline.table()));
    }
  }
}
