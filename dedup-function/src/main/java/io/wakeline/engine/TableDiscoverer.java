package io.wakeline.engine;

import io.wakeline.cassandra.client.CassandraClient;
import io.wakeline.engine.config.TableRoute;
import io.wakeline.engine.config.TopicRouter;
import io.wakeline.engine.pulsar.CheckpointTopicLister;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.time.MonotonicTime;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.PulsarClient;

/**
 * Discovers the tables to capture: those that have CDC enabled, and those that had it when an
 * engine last ran.
 */
final class TableDiscoverer {
  private final TopicRouter router;
  private final CassandraClient cassandra;
  private final PulsarClient pulsar;
  private final Set<TableRoute> discoveredRoutes = new LinkedHashSet<>();
  private final DroppedTableTracker droppedTableTracker;
  private Set<TableRoute> cdcTables = Set.of();
  private long metadataGeneration;
  private boolean checkpointsListed;

  TableDiscoverer(TopicRouter router, CassandraClient cassandra, PulsarClient pulsar) {
    this.router = router;
    this.cassandra = cassandra;
    this.pulsar = pulsar;
    this.droppedTableTracker =
        new DroppedTableTracker(route -> CheckpointTopicLister.readCheckpoints(pulsar, route));
    router.getSingleRoute().ifPresent(discoveredRoutes::add);
  }

  /** Returns all tables discovered so far. Cassandra is queried only after a schema change. */
  Set<TableRoute> discoverTables() {
    long currentGeneration = cassandra.getMetadataGeneration();
    if (router.getSingleRoute().isEmpty() && currentGeneration != metadataGeneration) {
      Set<TableRoute> presentRoutes = new LinkedHashSet<>();
      cassandra.forEachCdcTable(
          (keyspace, table) -> router.findRoute(keyspace, table).ifPresent(presentRoutes::add));
      cdcTables = presentRoutes;
      discoveredRoutes.addAll(presentRoutes);
      droppedTableTracker.recordPresent(presentRoutes);
      metadataGeneration = currentGeneration;
    }
    return discoveredRoutes;
  }

  /** Removes and returns the dropped tables that need no more work at {@code now}. */
  Set<TableRoute> removeFinishedTables(MonotonicTime now) {
    if (router.getSingleRoute().isPresent() || discoveredRoutes.size() == cdcTables.size()) {
      return Set.of();
    }
    Set<TableRoute> finishedRoutes =
        discoveredRoutes.stream()
            .filter(
                route ->
                    !cdcTables.contains(route) && droppedTableTracker.checkFinished(route, now))
            .collect(Collectors.toSet());
    discoveredRoutes.removeAll(finishedRoutes);
    return finishedRoutes;
  }

  /**
   * Adds the tables that are known only from their checkpoints. After one success, further calls do
   * nothing.
   */
  void discoverFromCheckpoints() {
    if (checkpointsListed || router.getSingleRoute().isPresent()) {
      return;
    }
    for (String dataTopic : CheckpointReader.listDataTopics(pulsar, router.getDataPrefix())) {
      router
          .findRouteByTopic(dataTopic)
          .flatMap(namedRoute -> router.findRoute(namedRoute.keyspace(), namedRoute.table()))
          .filter(route -> route.dataTopic().equals(dataTopic) && !discoveredRoutes.contains(route))
          .filter(route -> CheckpointTopicLister.mayHaveRows(pulsar, route))
          .ifPresent(discoveredRoutes::add);
    }
    checkpointsListed = true;
  }
}
