package io.wakeline.sink.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ZoneAwareClusterTest extends SinkTaskFixture {
  @BeforeEach
  void requireThreeCopies() {
    searchServer.requestFailureReason =
        "Validation Failed: 1: expected total copies needs to be a multiple of total awareness"
            + " attributes [3];";
    searchServer.requestFailureStatus =
        request ->
            request.matches("(PUT /[^/ ]+|POST /_index_template/\\S+) \\{.*")
                    && !request.contains("\"number_of_replicas\":2")
                ? 400
                : 0;
    publishRow(1, 1, 10);
  }

  @Test
  void createsIndicesWithOneCopyForEachZoneAndStillDetectsTheKnnPlugin() throws Exception {
    runForSeconds(1);

    assertThat(broker.acknowledgedCount).isOne();
    assertThat(searchServer.getIndexNames())
        .hasSize(2)
        .allSatisfy(index -> assertThat(getSetting(index, "number_of_replicas")).isEqualTo("2"));
    assertThat(getSetting("ks.t", "knn")).isEqualTo("true");
  }

  @Test
  void doesNotOverrideAConfiguredReplicaCount() throws Exception {
    restartSink(Map.of("indexNumberOfReplicas", 1));
    runForSeconds(3);

    assertThat(searchServer.countRequests("PUT /ks.t")).isPositive();
    assertThat(searchServer.getIndexNames()).isEmpty();
    assertThat(broker.acknowledgedCount).isZero();
  }

  private String getSetting(String index, String name) {
    return searchServer.getDescription(index).at("/settings/index/" + name).asText();
  }
}
