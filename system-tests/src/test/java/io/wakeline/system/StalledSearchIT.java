package io.wakeline.system;

import static io.wakeline.environment.TestEnvironment.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.datastax.oss.driver.api.core.CqlSession;
import com.sun.net.httpserver.HttpExchange;
import io.wakeline.environment.IndexProbe;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Stalls the sink's search for documents without a row position, which follows each sweep. */
@ExtendWith(SharedEnvironmentExtension.class)
class StalledSearchIT {
  private static final String INDEX_NAME = "stalled-rows";

  /** Shorter than the sink's request timeout, so that its session continues. */
  private static final Duration STALL_DURATION = Duration.ofSeconds(20);

  private final AtomicBoolean stallsNextCheck = new AtomicBoolean();

  @Test
  void advancesTheWatermarkAfterTheStall(TestEnvironment environment) throws IOException {
    assumeTrue(SharedEnvironmentExtension.isLocal(), "The sink must reach the test's proxy");
    environment.getDeployer().captureAllTables(ConnectorKind.SOURCE);
    CqlSession cqlSession = environment.createKeyspace("stalled");
    cqlSession.execute("CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c)) WITH cdc = true");
    cqlSession.execute("INSERT INTO t (k, c, v) VALUES (1, 1, 'a')");
    cqlSession.execute("INSERT INTO t (k, c, v) VALUES (2, 1, 'a')");
    IndexProbe sharedIndex = environment.getIndex("stalled.t");
    waitUntilAsserted(() -> assertThat(sharedIndex.countDocuments()).isEqualTo(2));
    IndexProbe index = environment.getIndex(INDEX_NAME);
    ConnectorSpec sink =
        environment
            .getDeployer()
            .buildSinkSpec("stalled-sink", TopicNames.DATA_PREFIX + "stalled.t");
    try (FaultInjectingProxy proxy =
        new FaultInjectingProxy(environment.getSearchClient().getBaseUrl(), this::stallCheck)) {
      environment
          .getDeployer()
          .deployConnectors(
              sink.withSettings(
                  Map.of("elasticSearchUrl", proxy.getUrl(), "indexName", INDEX_NAME)));
      waitForWatermark(environment);
      assertThat(index.countDocuments()).isEqualTo(2);

      stallsNextCheck.set(true);
      cqlSession.execute("DELETE FROM t WHERE k = 1");
      waitUntilAsserted(() -> assertThat(stallsNextCheck).isFalse());
      cqlSession.execute("DELETE FROM t WHERE k = 2");
      waitUntilAsserted(() -> assertThat(index.countDocuments()).isZero());

      waitForWatermark(environment);
    } finally {
      environment.getDeployer().removeConnector(sink);
    }
  }

  /** Authorizes every request, and blocks the first check after {@code stallsNextCheck} is set. */
  private boolean stallCheck(HttpExchange exchange, byte[] body) {
    boolean isCheck =
        exchange.getRequestURI().getPath().endsWith("/_search")
            && new String(body, UTF_8).contains("must_not");
    return !(isCheck && stallsNextCheck.getAndSet(false))
        || new CompletableFuture<Boolean>()
            .completeOnTimeout(true, STALL_DURATION.toSeconds(), TimeUnit.SECONDS)
            .join();
  }

  /** Waits until the sink's watermark has passed the time of this call. */
  private static void waitForWatermark(TestEnvironment environment) {
    long startEpochMillis = System.currentTimeMillis();
    waitUntilAsserted(
        () ->
            assertThat(environment.getIndex("wakeline-checkpoints").fetchDocuments().values())
                .filteredOn(checkpoint -> checkpoint.path("index").asText().equals(INDEX_NAME))
                .singleElement()
                .extracting(checkpoint -> checkpoint.path("searchableUpTo").asLong())
                .satisfies(watermark -> assertThat(watermark).isGreaterThan(startEpochMillis)));
  }
}
