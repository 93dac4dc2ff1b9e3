package io.wakeline.engine.pulsar;

import static io.wakeline.engine.pulsar.FakePulsarClient.createStub;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.cassandra.spi.SourceDatabase;
import io.wakeline.cassandra.spi.TableSchema;
import io.wakeline.config.Configuration;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.engine.config.TableRoute;
import io.wakeline.engine.expiry.ExpiryTimingWheel.ExpiryBucket;
import io.wakeline.engine.pulsar.FakePulsarClient.SentMessage;
import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.runtime.task.TaskScheduler;
import io.wakeline.topic.TopicNames;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryForwarderTest {
  private static final UUID OLD_TABLE_ID = new UUID(1, 1);
  private static final UUID NEW_TABLE_ID = new UUID(2, 2);
  private static final TableRoute ROUTE =
      new TableRoute("ks", "t", "persistent://a/b/log-ks.t", "persistent://a/b/data-ks.t");
  private static final long NOW_EPOCH_SECOND = 1_800_000_000;

  private final FakePulsarClient pulsar = new FakePulsarClient();
  private final Deque<Runnable> steps = new ArrayDeque<>();
  private final ExpiryForwarder scheduler =
      new ExpiryForwarder(createTopicPartition(), OLD_TABLE_ID, Map.of(), Assertions::fail);
  private UUID currentTableId = OLD_TABLE_ID;
  private long cassandraEpochSecond = NOW_EPOCH_SECOND;

  @BeforeEach
  void clearControlMessages() {
    pulsar.sentMessages.clear();
  }

  @Test
  void movesWhatIsDueToTheLogTopicAndDelaysTheRestAgain() {
    scheduleExpiries(
        createExpiry(1, 1, NOW_EPOCH_SECOND), createExpiry(2, 1, NOW_EPOCH_SECOND + 1));
    deliverDelayedMessages();

    assertThat(getKeysSentTo(ROUTE.logTopic())).containsExactly(1);
    assertThat(getKeysSentTo(TopicNames.getExpiryTopic(ROUTE.dataTopic(), 0))).containsExactly(2);
    assertThat(pulsar.acknowledgedCount).isOne();
  }

  @ParameterizedTest
  @ValueSource(longs = {-3_600, 3_600})
  void delaysAnEarlyExpiryRegardlessOfASkewedLocalClock(long localOffsetSeconds) {
    cassandraEpochSecond = NOW_EPOCH_SECOND - localOffsetSeconds;
    long expiryEpochSecond = cassandraEpochSecond + 5;
    var unused =
        scheduler.scheduleBuckets(
            List.of(
                new ExpiryBucket(
                    cassandraEpochSecond, List.of(createExpiry(1, 1, expiryEpochSecond)))));
    deliverDelayedMessages();

    assertThat(getScheduledEpochSecond()).isEqualTo(expiryEpochSecond + 1);
  }

  @Test
  void delaysAnEarlyExpiryByTheLagOfCassandrasClock() {
    cassandraEpochSecond = NOW_EPOCH_SECOND - 10;
    scheduleExpiries(createExpiry(1, 1, NOW_EPOCH_SECOND));
    deliverDelayedMessages();

    assertThat(getScheduledEpochSecond()).isEqualTo(NOW_EPOCH_SECOND + 10 + 1);
  }

  @Test
  void dropsTheExpiriesOfAReplacedTable() {
    scheduleExpiries(createExpiry(1, 1, NOW_EPOCH_SECOND));
    currentTableId = NEW_TABLE_ID;
    scheduler.setTableId(NEW_TABLE_ID);
    scheduleExpiries(createExpiry(2, 1, NOW_EPOCH_SECOND));
    deliverDelayedMessages();

    assertThat(getKeysSentTo(ROUTE.logTopic())).containsExactly(2);
    assertThat(pulsar.acknowledgedCount).isEqualTo(2);
  }

  @Test
  void dropsTheExpiriesOfADroppedTable() {
    scheduleExpiries(createExpiry(1, 1, NOW_EPOCH_SECOND));
    currentTableId = null;
    scheduler.setTableId(null);
    deliverDelayedMessages();

    assertThat(pulsar.sentMessages).isEmpty();
    assertThat(pulsar.acknowledgedCount).isOne();
  }

  @Test
  void leavesTheExpiriesOfANewerTableToTheNewOwner() {
    currentTableId = NEW_TABLE_ID;
    scheduler.setTableId(NEW_TABLE_ID);
    scheduleExpiries(createExpiry(1, 1, NOW_EPOCH_SECOND));
    scheduler.setTableId(OLD_TABLE_ID);
    deliverDelayedMessages();

    assertThat(pulsar.acknowledgedCount).isZero();
    assertThat(pulsar.redeliveryCount).isOne();
  }

  @Test
  void sendsLongKeysInFramesThatNeedNoChunks() {
    scheduleExpiries(
        IntStream.range(0, 50)
            .mapToObj(k -> createExpiry(k, 60_000, NOW_EPOCH_SECOND))
            .toArray(MutationEntry[]::new));
    assertThat(pulsar.sentMessages)
        .allMatch(sent -> sent.message().getData().length < TopicNames.CHUNK_BYTES);
    deliverDelayedMessages();

    assertThat(pulsar.sentMessages)
        .allMatch(sent -> sent.message().getData().length < TopicNames.CHUNK_BYTES);
    assertThat(getKeysSentTo(ROUTE.logTopic())).hasSize(50).doesNotHaveDuplicates();
  }

  private static MutationEntry createExpiry(int key, int keyBytes, long expiryEpochSecond) {
    byte[] bytes = new byte[keyBytes];
    Arrays.fill(bytes, (byte) key);
    return MutationEntry.forExpiry(ReadScope.forPartition(bytes), 0, expiryEpochSecond);
  }

  private void scheduleExpiries(MutationEntry... entries) {
    assertThat(
            scheduler.scheduleBuckets(
                List.of(new ExpiryBucket(NOW_EPOCH_SECOND, List.of(entries)))))
        .isCompleted();
  }

  /** Delivers all delayed messages, and runs one step of the scheduler. */
  private void deliverDelayedMessages() {
    List<SentMessage> delayed = List.copyOf(pulsar.sentMessages);
    pulsar.sentMessages.clear();
    pulsar.deliverMessages(delayed);
    steps.remove().run();
  }

  private long getScheduledEpochSecond() {
    assertThat(pulsar.sentMessages).hasSize(1);
    return ExpiryProducer.getDeliverAtEpochMillis(pulsar.sentMessages.get(0).message()) / 1000;
  }

  private List<Integer> getKeysSentTo(String topicName) {
    return pulsar.sentMessages.stream()
        .filter(sent -> sent.topic().equals(topicName))
        .flatMap(sent -> FrameCodec.decode(sent.message().getData()).getEntries().stream())
        .map(entry -> (int) entry.getScope().getPartitionKey()[0])
        .toList();
  }

  private PulsarTopicPartition createTopicPartition() {
    Clock clock = Clock.fixed(Instant.ofEpochSecond(NOW_EPOCH_SECOND), ZoneOffset.UTC);
    SourceDatabase database =
        createStub(
            SourceDatabase.class,
            Map.of(
                "getMinNodeEpochMillis", a -> cassandraEpochSecond * 1000,
                "loadTableSchema",
                    a ->
                        Optional.ofNullable(currentTableId)
                            .map(
                                id ->
                                    new TableSchema(
                                        id, true, null, Set.of(), Set.of(), List.of(), 0))));
    ScheduledExecutorService executor =
        createStub(
            ScheduledExecutorService.class,
            Map.of(
                "execute",
                a -> steps.add((Runnable) a[0]),
                "schedule",
                a -> {
                  steps.add((Runnable) a[0]);
                  return null;
                }));
    PulsarContext context =
        new PulsarContext(
            pulsar.createClient(),
            new PulsarContext.LogConsumerConfig(null, "subscription", "name"),
            EngineConfig.from(new Configuration(EngineSettings.CATALOG, Map.of())),
            database,
            clock,
            new TaskScheduler(executor, executor, executor, clock::millis, Assertions::fail),
            Runnable::run,
            new AtomicLong(),
            new ConcurrentHashMap<>(),
            null,
            null);
    return new PulsarTopicPartition(context, ROUTE, 0, 1, ROUTE.logTopic());
  }
}
