package io.wakeline.runtime.functions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.runtime.ConnectorContext;
import io.wakeline.runtime.pulsar.PulsarInternals;
import java.lang.reflect.Proxy;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.functions.api.BaseContext;
import org.junit.jupiter.api.Test;

class PulsarConnectorContextTest {
  /** Has the methods of Pulsar's statistics manager that the record counter calls. */
  public static final class FakeStatistics {
    int receivedCount;
    int writtenCount;
    long lastInvocationEpochMillis;
    boolean failing;

    public void incrTotalReceived() {
      receivedCount++;
      if (failing) {
        throw new IllegalStateException("injected failure");
      }
    }

    public void incrTotalProcessedSuccessfully() {
      writtenCount++;
    }

    public void setLastInvocation(long epochMillis) {
      lastInvocationEpochMillis = epochMillis;
    }
  }

  record FakeRuntimeContext(FakeStatistics statsManager) {}

  @Test
  void startsWithTheRealClientAndWithoutAStatisticsHook() throws Exception {
    // The client connects only when it is used.
    try (PulsarClient client = PulsarClient.builder().serviceUrl("pulsar://127.0.0.1:1").build()) {
      ConnectorContext context =
          PulsarConnectorContext.createForConnector(createHostContext(client), "sink");
      context.countRecords(3);

      assertThat(context.getQualifiedName()).isEqualTo("getTenant/getNamespace/sink");
    }
  }

  @Test
  void rejectsAClientWithoutTheRequiredMembersAtStart() {
    BaseContext hostContext = createHostContext(createProxy(PulsarClient.class, null));

    assertThatThrownBy(() -> PulsarConnectorContext.createForConnector(hostContext, "sink"))
        .hasMessageContainingAll("not supported", "ConsumerImpl");
  }

  @Test
  void interruptsTheInstanceThreadIfTheRuntimeCannotReportAFatalError() throws Exception {
    try (PulsarClient client = PulsarClient.builder().serviceUrl("pulsar://127.0.0.1:1").build()) {
      BaseContext hostContext =
          (BaseContext)
              Proxy.newProxyInstance(
                  BaseContext.class.getClassLoader(),
                  new Class<?>[] {BaseContext.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("fatal")) {
                      throw new NoSuchMethodError("fatal");
                    }
                    return client;
                  });
      ConnectorContext context = PulsarConnectorContext.createForFunction(hostContext, "engine");
      Thread taskThread = new Thread(() -> context.reportFatalError(new OutOfMemoryError()));

      assertThatThrownBy(
              () -> {
                taskThread.start();
                assertThat(new CountDownLatch(1).await(30, TimeUnit.SECONDS)).isFalse();
              })
          .isInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void countsRecordsUntilTheStatisticsHookFails() {
    FakeStatistics statistics = new FakeStatistics();
    LongConsumer counter = PulsarInternals.createRecordCounter(new FakeRuntimeContext(statistics));
    counter.accept(3);
    statistics.failing = true;
    counter.accept(5);
    counter.accept(5);

    assertThat(statistics.receivedCount).isEqualTo(4);
    assertThat(statistics.writtenCount).isEqualTo(3);
    assertThat(statistics.lastInvocationEpochMillis).isPositive();
  }

  private static BaseContext createHostContext(PulsarClient client) {
    return createProxy(BaseContext.class, client);
  }

  /**
   * Returns a proxy whose string methods return their names, and whose other methods return {@code
   * result}.
   */
  private static <T> T createProxy(Class<T> type, Object result) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getReturnType() == String.class ? method.getName() : result));
  }
}
