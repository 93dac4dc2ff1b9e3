package io.wakeline.rows.task;

import io.wakeline.retry.BackoffPolicy;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.task.RetryBackoff;
import io.wakeline.runtime.task.SerialTask;
import io.wakeline.runtime.task.SerialTaskRunner;
import io.wakeline.runtime.task.TaskScheduler;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Discovers tables through the engine's checkpoints, and starts the tasks of those that have a row
 * topic. A table without one costs a read of its definition when it is found and when that changes.
 */
public final class RowTaskSupervisor implements AutoCloseable {
  private static final BackoffPolicy BACKOFF_POLICY =
      new BackoffPolicy(Duration.ofSeconds(1), Duration.ofSeconds(10));

  private final RowTaskContext context;
  private final TaskScheduler scheduler;
  private final SerialTaskRunner runner;
  private final RetryBackoff backoff = new RetryBackoff("The discovery of tables", BACKOFF_POLICY);

  /** The inputs whose namespaces are not listed yet. A dropped table sends no more checkpoints. */
  private final Deque<String> unlistedInputs;

  private final Map<String, EngineCheckpoint> checkpointsByPartition = new ConcurrentHashMap<>();
  private final Map<String, EngineCheckpoint> checkpointsByDataTopic = new ConcurrentHashMap<>();
  private final Set<String> changedDataTopics = ConcurrentHashMap.newKeySet();
  private final Map<String, RunningTask> tasksByPartition = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public RowTaskSupervisor(
      RowTaskContext context, TaskScheduler scheduler, Collection<String> inputs) {
    this.context = context;
    this.scheduler = scheduler;
    this.unlistedInputs = new ArrayDeque<>(inputs);
    this.runner = new SerialTaskRunner(scheduler, this::runStep);
  }

  public void start() {
    runner.wakeUp();
  }

  /** Records a new checkpoint of the engine. Thread-safe, and does not block. */
  public void recordCheckpoint(EngineCheckpoint checkpoint) {
    String name = TablePartition.from(checkpoint, checkpoint.topicPartition()).getName();
    EngineCheckpoint previous = checkpointsByPartition.put(name, checkpoint);
    checkpointsByDataTopic.put(checkpoint.dataTopic(), checkpoint);
    RunningTask task = tasksByPartition.get(name);
    if (task != null && !task.task.isRetired()) {
      task.taskRunner.wakeUp();
    } else if (task != null
        || previous == null
        || previous.definitionRevision() != checkpoint.definitionRevision()
        || previous.firstCapturedAtEpochMillis() != checkpoint.firstCapturedAtEpochMillis()) {
      recordDefinitionChange(checkpoint.dataTopic());
    }
  }

  /**
   * Records that the definition for {@code dataTopic} may have changed. Thread-safe, and does not
   * block.
   */
  public void recordDefinitionChange(String dataTopic) {
    changedDataTopics.add(dataTopic);
    runner.wakeUp();
  }

  /** Closes the tasks. The scheduler must be closed first. */
  @Override
  public void close() {
    closed = true;
    tasksByPartition.values().forEach(running -> running.task.close());
  }

  private MonotonicTime runStep() {
    Exception failure = null;
    try {
      listNamespaces();
    } catch (RuntimeException e) {
      failure = e;
    }
    for (String dataTopic : List.copyOf(changedDataTopics)) {
      changedDataTopics.remove(dataTopic);
      try {
        startTasks(dataTopic);
      } catch (IOException | RuntimeException e) {
        changedDataTopics.add(dataTopic);
        failure = e;
      }
    }
    if (failure != null) {
      return backoff.recordFailure(failure, context.getCurrentTime());
    }
    backoff.recordSuccess();
    return SerialTaskRunner.IDLE;
  }

  private void listNamespaces() {
    while (!unlistedInputs.isEmpty()) {
      changedDataTopics.addAll(context.broker().listDataTopics(unlistedInputs.peekFirst()));
      unlistedInputs.removeFirst();
    }
  }

  private void startTasks(String dataTopic) throws IOException {
    EngineCheckpoint checkpoint = checkpointsByDataTopic.get(dataTopic);
    if (checkpoint == null) {
      checkpoint = context.broker().readCheckpoint(dataTopic).orElse(null);
    }
    if (checkpoint == null || closed) {
      return;
    }
    // The revision 0 keeps the cache from restoring the definition of a table that was disabled.
    boolean hasRowTopic =
        context
            .tableSelector()
            .selectOutputs(checkpoint, context.broker().getDefinition(dataTopic, 0))
            .isPresent();
    for (int i = 0; i < checkpoint.partitionCount(); i++) {
      TablePartition partition = TablePartition.from(checkpoint, i);
      tasksByPartition.computeIfPresent(
          partition.getName(), (name, running) -> running.task.isRetired() ? null : running);
      RunningTask running =
          hasRowTopic
              ? tasksByPartition.computeIfAbsent(
                  partition.getName(), name -> new RunningTask(partition))
              : tasksByPartition.get(partition.getName());
      if (running != null) {
        running.taskRunner.wakeUp();
      }
    }
  }

  private final class RunningTask implements SerialTask {
    private final SerialTaskRunner taskRunner = new SerialTaskRunner(scheduler, this);
    private final RowTask task;

    RunningTask(TablePartition partition) {
      String name = partition.getName();
      task =
          new RowTask(
              context, partition, () -> checkpointsByPartition.get(name), taskRunner::wakeUp);
    }

    @Override
    public MonotonicTime runStep() {
      return task.runStep();
    }

    @Override
    public boolean isFailing() {
      return task.isFailing();
    }
  }
}
