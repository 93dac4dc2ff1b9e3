package io.wakeline.admin.definition;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.runtime.definition.StoredDefinition;

/** Pauses and resumes single tables, also on connectors that capture many. */
public final class PauseService {

  private final CassandraGateway cassandra;
  private final DefinitionAdmin definitionAdmin;
  private final RevisionWaiter revisionWaiter;

  public PauseService(
      CassandraGateway cassandra, DefinitionAdmin definitionAdmin, RevisionWaiter revisionWaiter) {
    this.cassandra = cassandra;
    this.definitionAdmin = definitionAdmin;
    this.revisionWaiter = revisionWaiter;
  }

  /**
   * Stores {@code isPaused}, and waits until the connectors obey it. Returns whether that was a
   * change.
   */
  public boolean setPaused(
      TablePipeline pipeline,
      boolean isPaused,
      PollingDeadline deadline,
      ProgressListener progressListener) {
    if (isPaused) {
      cassandra.requireCdc(pipeline.table());
    }
    definitionAdmin.requireKnownDefinition(pipeline);
    boolean isChange = pipeline.definition().paused() != isPaused;
    StoredDefinition definition =
        isChange
            ? definitionAdmin.updateDefinition(pipeline, stored -> stored.withPaused(isPaused))
            : pipeline.definition();
    if (cassandra.readCdcFlags().getOrDefault(pipeline.table(), false)) {
      revisionWaiter.awaitRevisionAtAllStages(
          pipeline.withDefinition(definition), deadline, progressListener);
    }
    return isChange;
  }
}
