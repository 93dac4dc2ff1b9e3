package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.faults.cluster.BundleController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.ServerInstance;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Scenarios with two brokers. The first also runs the bookie and the connectors, so faults affect
 * the second, and the connectors must find the new owner of each topic.
 */
final class BrokerScenarios {
  static final int TOPIC_PARTITION_COUNT = 2;
  private static final int WRITE_COUNT = 500;

  private BrokerScenarios() {}

  /** Moves each topic in turn, so that the stages of one table use different brokers. */
  static void moveBundles(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload(TOPIC_PARTITION_COUNT);
    List<ServerInstance> brokers = context.getCluster().getBrokers();
    BundleController bundles = context.getCluster().getBundles();
    List<String> topics = listTopics(workload);
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      for (String topic : topics) {
        context.waitForRandomWriteCount(workload);
        moveTopic(context, topic, brokers.get(bundles.isOwner(brokers.get(0), topic) ? 1 : 0));
      }
    }
    workload.generateWrites(WRITE_COUNT);
    moveAllTopics(context, workload, brokers.get(1));
    context.runCli("wait", workload.getQualifiedTableName());
    context.runCli("status", workload.getQualifiedTableName());
    context.addNote(
        "moved a bundle %d times".formatted(context.getIterationCount() * topics.size()));
  }

  static void killOwner(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload(TOPIC_PARTITION_COUNT);
    ServerInstance owner = context.getCluster().getBrokers().get(1);
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      moveAllTopics(context, workload, owner);
      context.waitForRandomWriteCount(workload);
      context.logProgress("kill -9 of the owner");
      owner.kill();
      waitForFailover(context, workload);
      workload.getLoadGenerator().resume();
      owner.start();
    }
    context.addNote("killed %d times".formatted(context.getIterationCount()));
  }

  /** The resumed broker still has its clients' unprocessed messages, and must not store them. */
  static void suspendOwner(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload(TOPIC_PARTITION_COUNT);
    ServerInstance owner = context.getCluster().getBrokers().get(1);
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      moveAllTopics(context, workload, owner);
      context.waitForRandomWriteCount(workload);
      context.logProgress("SIGSTOP of the owner");
      owner.getProcess().suspend();
      waitForFailover(context, workload);
      owner.getProcess().resume();
      SuspensionScenarios.checkNoStaleRow(workload);
      workload.generateWrites(WRITE_COUNT);
    }
    context.addNote("suspended %d times".formatted(context.getIterationCount()));
  }

  static void moveAllTopics(ScenarioContext context, Workload workload, ServerInstance broker) {
    listTopics(workload).forEach(topic -> moveTopic(context, topic, broker));
  }

  private static void waitForFailover(ScenarioContext context, Workload workload) {
    long startNanos = System.nanoTime();
    workload.generateWrites(WRITE_COUNT);
    workload.pauseAndWaitForWatermark();
    context.addNote(
        "complete %d s after the fault"
            .formatted(Duration.ofNanos(System.nanoTime() - startNanos).toSeconds()));
    FaultTestCluster cluster = context.getCluster();
    checkExpectation(
        listTopics(workload).stream()
            .allMatch(topic -> cluster.getBundles().isOwner(cluster.getPulsarServer(), topic)),
        "the first broker to own all topics");
  }

  private static void moveTopic(ScenarioContext context, String topic, ServerInstance broker) {
    BundleController bundles = context.getCluster().getBundles();
    context.waitUntil(
        broker.getDefinition().getName() + " to own " + topic,
        () -> {
          if (!bundles.isOwner(broker, topic)) {
            bundles.unloadBundle(topic, broker);
          }
          return bundles.isOwner(broker, topic);
        });
  }

  private static List<String> listTopics(Workload workload) {
    return IntStream.range(0, TOPIC_PARTITION_COUNT)
        .boxed()
        .flatMap(
            topicPartition ->
                Stream.of(
                    workload.getLogTopic() + "-partition-" + topicPartition,
                    workload.getDataTopic() + "-partition-" + topicPartition,
                    TopicNames.getCheckpointTopic(workload.getDataTopic(), topicPartition)))
        .toList();
  }
}
