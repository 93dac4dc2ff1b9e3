package io.wakeline.sink.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.sink.elasticsearch.index.ElasticsearchCheckpointStore;
import org.junit.jupiter.api.Test;

class ServerlessRefusalTest extends SinkTaskFixture {
  @Test
  void writesNoRowToElasticServerlessAndNamesIt() throws Exception {
    searchServer.requestFailureStatus = request -> request.startsWith("GET /_nodes/") ? 410 : 0;
    searchServer.requestFailureReason =
        "Request for uri [/_nodes/_local/os] with method [GET] exists but is not available when"
            + " running in serverless mode";
    publishRow(1, 1, 10);
    runForSeconds(10);

    assertThat(broker.acknowledgedCount).isZero();
    assertThat(searchServer.getIndexNames()).containsOnly(ElasticsearchCheckpointStore.INDEX_NAME);
    assertThat(readSinkCheckpoint().errorMessage())
        .contains("Elasticsearch Serverless is not supported");
  }
}
