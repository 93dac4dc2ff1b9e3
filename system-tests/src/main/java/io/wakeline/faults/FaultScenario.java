package io.wakeline.faults;

import io.wakeline.faults.cluster.ClusterTopology;
import io.wakeline.faults.cluster.SearchTopology;
import io.wakeline.faults.cluster.StandardTopology;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** All scenarios, in the order of the full run. */
enum FaultScenario {
  CALM(FaultFreeScenarios::checkAmplification),
  CHANGES(FaultFreeScenarios::checkChangeStream),
  KILL_SOURCE(CrashScenarios::killSource),
  KILL_SINK(CrashScenarios::killSink),
  KILL_FUNCTION(CrashScenarios::killFunction),
  KILL_CASSANDRA(CrashScenarios::killCassandra),
  KILL_BROKER(CrashScenarios::killBroker),
  KILL_SEARCH(CrashScenarios::killSearchServer),
  KILL_EXPIRY(PendingWorkScenarios::killWithPendingExpiries),
  KILL_BACKFILL(PendingWorkScenarios::killDuringInitialSnapshot),
  STALL_ENGINE(SuspensionScenarios::suspendEngine),
  STALL_SINK(SuspensionScenarios::suspendSink),
  UNLOAD_TOPICS(OutageScenarios::unloadTopics),
  HINTS_AND_REPAIR(OutageScenarios::replayHintsAndRepair),
  STALE_REPLICA(AgentReadScenarios::readStaleReplica),
  NO_QUORUM(OutageScenarios::loseQuorum),
  PULSAR_DOWN(OutageScenarios::stopPulsar),
  FULL_LOG_BLOCKS(FullCdcSpaceScenarios::fillWithBlockedWrites),
  FULL_LOG_DISCARDS(FullCdcSpaceScenarios::fillWithDiscardedSegments),
  BLOCKED_TOPIC(RejectionScenarios::blockLogTopic),
  SEARCH_REFUSES(RejectionScenarios::rejectIndexWrites),
  PURGED_LOG(GapScenarios::purgeLogTopic),
  PURGED_DATA(GapScenarios::purgeDataTopic),
  DELETED_INDEX(GapScenarios::deleteIndex),
  LOST_SEGMENT(GapScenarios::loseSegments),
  RAISED_REPLICATION(ReplicationScenarios::raiseReplication),
  NO_READ_REPAIR(ReplicationScenarios::disableReadRepair),
  REPARTITION(ScalingScenarios::addTopicPartition),
  NODE_JOINS(ScalingScenarios::bootstrapNode),
  TWO_DATACENTERS(ScalingScenarios::addDatacenter),
  SIMPLE_STRATEGY(ReplicationScenarios::useSimpleStrategy),
  REMOTE_WITHOUT_AGENT(ReplicationScenarios::omitRemoteAgent),
  MIXED_AGENTS(AgentReadScenarios::mixAgentVersions),
  SCALE_OUT(ScalingScenarios::scaleInstances, StandardTopology.LOW_PRIORITY_NODES),
  KILL_PRIMARY(SearchClusterScenarios::killPrimary, SearchTopology.DOCUMENT_REPLICATION),
  MOVE_SHARDS(SearchClusterScenarios::relocateShards, SearchTopology.DOCUMENT_REPLICATION),
  SEGMENTS_LAG(SearchClusterScenarios::delayReplicas, SearchTopology.SEGMENT_REPLICATION),
  SEGMENTS_KILL_PRIMARY(SearchClusterScenarios::killPrimary, SearchTopology.SEGMENT_REPLICATION),
  SEGMENTS_MOVE_SHARDS(SearchClusterScenarios::relocateShards, SearchTopology.SEGMENT_REPLICATION),
  KILL_ROWS(RowFunctionScenarios::killFunction, RowFunctionScenarios.Topology.ONE_NODE),
  DELETED_STORE(RowFunctionScenarios::deleteStore, RowFunctionScenarios.Topology.ONE_NODE),
  STALL_ROWS(RowFunctionScenarios::suspendFunction, RowFunctionScenarios.Topology.ONE_NODE),
  MANY_TABLES(ManyTablesScenario::captureManyTables),
  MOVE_BUNDLES(BrokerScenarios::moveBundles, StandardTopology.TWO_BROKERS),
  KILL_OWNER(BrokerScenarios::killOwner, StandardTopology.TWO_BROKERS),
  STALL_OWNER(BrokerScenarios::suspendOwner, StandardTopology.TWO_BROKERS),
  PARTITION_AGENT(PartitionScenarios::partitionAgent, StandardTopology.ISOLATED_SINGLE_NODE),
  PARTITION_SOURCE(PartitionScenarios::partitionSource, StandardTopology.ISOLATED_SINGLE_NODE),
  PARTITION_SINK(PartitionScenarios::partitionSink, StandardTopology.ISOLATED_SINGLE_NODE),
  PARTITION_FUNCTION(PartitionScenarios::partitionFunction, StandardTopology.ISOLATED_SINGLE_NODE),
  PARTITION_ROWS(RowFunctionScenarios::partitionFunction, StandardTopology.ISOLATED_SINGLE_NODE),
  FULL_STATE_DISK(DiskScenarios::fillStateDisk, StandardTopology.ISOLATED_SINGLE_NODE),
  PARTITION_NODES(PartitionScenarios::partitionNodes, StandardTopology.ISOLATED_THREE_NODES),
  CORRUPT_SEGMENT(DiskScenarios::corruptSegments, StandardTopology.SINGLE_NODE),
  SKEWED_CLOCKS(ClockScenarios::skewClocks, StandardTopology.FAKE_CLOCKS),
  CLOCK_JUMPS(ClockScenarios::stepClocks, StandardTopology.FAKE_CLOCKS),
  REPLACE_NODE(NodeLifecycleScenarios::replaceNode, StandardTopology.CHANGING_RING),
  DECOMMISSION(NodeLifecycleScenarios::decommissionNode, StandardTopology.CHANGING_RING),
  UPGRADE_CASSANDRA(NodeLifecycleScenarios::upgradeCassandra, StandardTopology.CASSANDRA_4_1),
  UPGRADE_WAKELINE(NodeLifecycleScenarios::upgradeWakeline, StandardTopology.PREVIOUS_RELEASE),
  SOAK(SoakScenario::runSoak, StandardTopology.ISOLATED_TWO_BROKERS);

  /** One scenario for each kind of fault that completes quickly. */
  static final List<FaultScenario> SHORT_RUN =
      List.of(
          CALM,
          CHANGES,
          KILL_SOURCE,
          KILL_SINK,
          STALL_ENGINE,
          PURGED_LOG,
          DELETED_INDEX,
          RAISED_REPLICATION,
          NO_READ_REPAIR);

  /** Injects faults, and makes the checks that are specific to them. */
  interface ScenarioAction {
    void run(ScenarioContext context) throws Exception;
  }

  @SuppressWarnings("ImmutableEnumChecker") // Each action is a reference to a static method.
  private final ScenarioAction action;

  @SuppressWarnings("ImmutableEnumChecker") // Each topology is an enum or a record.
  private final ClusterTopology topology;

  FaultScenario(ScenarioAction action) {
    this(action, ClusterTopology.DEFAULT);
  }

  FaultScenario(ScenarioAction action, ClusterTopology topology) {
    this.action = action;
    this.topology = topology;
  }

  ClusterTopology getTopology() {
    return topology;
  }

  ScenarioAction getAction() {
    return action;
  }

  /**
   * Returns whether {@code nextGroup} can run on the cluster that {@code completedGroup} has used;
   * otherwise it needs a new one.
   */
  static boolean canReuseCluster(
      List<FaultScenario> completedGroup, List<FaultScenario> nextGroup) {
    return completedGroup.get(0).topology.equals(nextGroup.get(0).topology)
        && Collections.disjoint(
            completedGroup,
            List.of(
                TWO_DATACENTERS,
                SIMPLE_STRATEGY,
                REMOTE_WITHOUT_AGENT,
                MIXED_AGENTS,
                MANY_TABLES,
                CORRUPT_SEGMENT,
                DECOMMISSION))
        && (!completedGroup.contains(NODE_JOINS) || nextGroup.equals(List.of(TWO_DATACENTERS)));
  }

  String getTableName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the name that the command line uses. */
  @Override
  public String toString() {
    return getTableName().replace('_', '-');
  }
}
