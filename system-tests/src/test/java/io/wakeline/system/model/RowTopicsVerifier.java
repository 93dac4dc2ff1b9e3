package io.wakeline.system.model;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.environment.TestEnvironment;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TableView;
import org.apache.pulsar.client.api.schema.GenericRecord;

/**
 * Compares the row topic and the diff topic of one table with {@code SELECT *}. Create it before
 * the table, so that its readers receive every message.
 */
final class RowTopicsVerifier implements AutoCloseable {
  private final TestEnvironment environment;
  private final ModelTable table;
  private final String rowTopic;
  private final Reader<GenericRecord> rowReader;
  private final Reader<byte[]> diffReader;
  private final RowTopicCopy rowCopy = new RowTopicCopy();
  private final DiffTopicCopy diffCopy = new DiffTopicCopy();

  RowTopicsVerifier(TestEnvironment environment, ModelTable table) throws IOException {
    this.environment = environment;
    this.table = table;
    rowTopic = TopicNames.getRowTopic(table.dataTopic);
    rowReader = environment.createReader(rowTopic);
    diffReader = environment.createReader(TopicNames.getDiffTopic(table.dataTopic), Schema.BYTES);
  }

  /** Applies the messages that have arrived, and compares both copies with the table. */
  void assertTopicsMatchTable() throws IOException {
    TableWorkloadRunner.drainReader(rowReader, rowCopy::applyMessage);
    TableWorkloadRunner.drainReader(diffReader, diffCopy::applyMessage);
    assertThat(rowCopy.getViolations()).as("the row topic of %s", table.qualifiedName).isEmpty();
    assertThat(diffCopy.getViolations()).as("the diff topic of %s", table.qualifiedName).isEmpty();
    RowTopicOracle oracle = table.selectRowTopicOracle();
    oracle.assertSameRows("The row topic of " + table.qualifiedName, rowCopy.getRows());
    oracle.assertSameRows("The diff topic of " + table.qualifiedName, diffCopy.getRows());
  }

  void compactRowTopic() {
    environment.getTopicAdmin().compactTopic(rowTopic);
  }

  /**
   * Compares the table with what a new reader and a new {@code TableView} receive.
   *
   * @return the number of messages that the reader received
   */
  int assertNewConsumersMatchTable() throws IOException {
    RowTopicOracle oracle = table.selectRowTopicOracle();
    RowTopicCopy compactedCopy = new RowTopicCopy();
    try (Reader<GenericRecord> reader =
        environment
            .getPulsarClient()
            .newReader(Schema.AUTO_CONSUME())
            .topic(rowTopic)
            .startMessageId(MessageId.earliest)
            .readCompacted(true)
            .create()) {
      while (reader.hasMessageAvailable()) {
        var message = reader.readNext((int) TestEnvironment.DEFAULT_TIMEOUT.toSeconds(), SECONDS);
        assertThat(message).as("an available message of %s", rowTopic).isNotNull();
        compactedCopy.applyMessage(message);
      }
    }
    oracle.assertSameRows("A new reader of " + rowTopic, compactedCopy.getRows());

    try (TableView<GenericRecord> view =
        environment
            .getPulsarClient()
            .newTableView(Schema.AUTO_CONSUME())
            .topic(rowTopic)
            .createAsync()
            .orTimeout(TestEnvironment.DEFAULT_TIMEOUT.toSeconds(), SECONDS)
            .join()) {
      oracle.assertSameRows(
          "A TableView of " + rowTopic,
          view.values().stream().map(RowTopicCopy::decodeRow).toList());
    }
    return compactedCopy.getMessageCount();
  }

  /** Compacts the row topic, which must then have exactly one message for each row. */
  void assertCompactedTopicMatchesTable() throws IOException {
    compactRowTopic();
    assertThat(assertNewConsumersMatchTable())
        .as("messages in %s after compaction", rowTopic)
        .isEqualTo(rowCopy.getRows().size());
  }

  @Override
  public void close() throws IOException {
    try (rowReader) {
      diffReader.close();
    }
  }
}
