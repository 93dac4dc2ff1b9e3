package io.wakeline.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.type.DataTypes;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.environment.StockSinkFactory;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.LocalClusterException;
import io.wakeline.system.model.RowTopicOracle;
import io.wakeline.system.model.RowTopicOracle.Column;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A SQLite table, and the stock JDBC sink that writes a row topic to it. The sink runs no DDL, so
 * this class does what an operator does after each schema change in Cassandra.
 */
final class SqliteMirror {
  private static final ObjectMapper OBJECT_MAPPER = new ObjectMapper();

  /** The sink requires a column outside the key, which a table may lack. It stays null. */
  private static final String PLACEHOLDER_COLUMN = "unused";

  private final TestEnvironment environment;
  private final String name;
  private final String rowTopic;
  private final String jdbcUrl;
  private List<Column> columns = List.of();
  private ConnectorSpec sink;
  private int deploymentCount;

  /** Uses {@code name} for the database file, the SQL table and the subscription. */
  SqliteMirror(TestEnvironment environment, Path directory, String name, String rowTopic) {
    this.environment = environment;
    this.name = name;
    this.rowTopic = rowTopic;
    jdbcUrl = "jdbc:sqlite:" + directory.resolve(name + ".db") + "?journal_mode=WAL";
  }

  /** Creates the table or adds {@code newColumns} to it, and deploys a sink for those columns. */
  void applySchema(List<Column> newColumns) {
    if (columns.isEmpty()) {
      executeSql(
          "CREATE TABLE %s (%s, %s TEXT, PRIMARY KEY (%s))"
              .formatted(
                  name,
                  newColumns.stream().map(SqliteMirror::formatDeclaration).collect(joining(", ")),
                  PLACEHOLDER_COLUMN,
                  joinNames(newColumns, true)));
      columns = newColumns;
    } else {
      // A dropped column remains, so that the test sees whether its values become null.
      List<Column> addedColumns =
          newColumns.stream().filter(column -> !columns.contains(column)).toList();
      if (addedColumns.isEmpty()) {
        return;
      }
      removeSink();
      addedColumns.forEach(
          column -> executeSql("ALTER TABLE " + name + " ADD " + formatDeclaration(column)));
      columns = new ArrayList<>(columns);
      columns.addAll(addedColumns);
    }
    deploySink();
  }

  /** Ends the initial load, as the manual describes: the sink now reads every message. */
  void disableReadCompacted() {
    waitUntilAcknowledged();
    String previousConsumer = getSubscriptionStats().path("activeConsumerName").asText();
    environment
        .getWorkerClient()
        .updateConnector(StockSinkFactory.withRowTopics(sink, List.of(rowTopic), false));
    TestEnvironment.waitUntilAsserted(
        () ->
            assertThat(getSubscriptionStats().path("consumers").findValuesAsText("consumerName"))
                .hasSize(1)
                .doesNotContain(previousConsumer));
  }

  /** Runs {@code action} while the sink is stopped. */
  void runWhileStopped(Runnable action) {
    environment.getWorkerClient().stopConnector(sink);
    waitForConsumerCount(0);
    action.run();
    environment.getWorkerClient().startConnector(sink);
    waitForConsumerCount(1);
  }

  void dropTable() {
    removeSink();
    executeSql("DROP TABLE " + name);
    columns = List.of();
  }

  void assertMatchesTable(RowTopicOracle oracle) {
    oracle.withNanAsNull().assertSameRecords("The SQL table " + name, selectRecords());
  }

  List<JsonNode> selectRecords() {
    List<JsonNode> records = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection(jdbcUrl);
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + name)) {
      while (result.next()) {
        ObjectNode record = OBJECT_MAPPER.createObjectNode();
        for (Column column : columns) {
          record.set(column.getAvroName(), OBJECT_MAPPER.valueToTree(readValue(result, column)));
        }
        records.add(record);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot read the SQL table " + name, e);
    }
    return records;
  }

  JsonNode getSubscriptionStats() {
    return environment.getTopicAdmin().getStats(rowTopic).path("subscriptions").path(name);
  }

  private void deploySink() {
    String valueNames = joinNames(columns, false);
    sink =
        StockSinkFactory.loadExample("jdbc-sink.yaml", List.of(rowTopic))
            .withName(name + "-" + deploymentCount++)
            .withField("sourceSubscriptionName", name)
            .withField("cleanupSubscription", false)
            .withSettings(
                Map.of(
                    "jdbcUrl",
                    jdbcUrl,
                    "tableName",
                    name,
                    "key",
                    joinNames(columns, true),
                    "nonKey",
                    valueNames.isEmpty() ? PLACEHOLDER_COLUMN : valueNames));
    environment.getWorkerClient().createConnector(sink);
    waitForConsumerCount(1);
  }

  private void waitUntilAcknowledged() {
    TestEnvironment.waitUntilAsserted(
        () -> assertThat(getSubscriptionStats().required("msgBacklog").asLong()).isZero());
  }

  private void removeSink() {
    waitUntilAcknowledged();
    environment.getWorkerClient().deleteConnector(sink);
    waitForConsumerCount(0);
  }

  private void waitForConsumerCount(int consumerCount) {
    TestEnvironment.waitAtMost(TestEnvironment.DEFAULT_TIMEOUT.plusMinutes(1))
        .alias(consumerCount + " consumers of the " + sink)
        // The topic does not exist until its first client has connected.
        .ignoreExceptionsInstanceOf(LocalClusterException.class)
        .until(() -> getSubscriptionStats().path("consumers").size() == consumerCount);
  }

  private void executeSql(String sql) {
    try (Connection connection = DriverManager.getConnection(jdbcUrl);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot execute " + sql, e);
    }
  }

  /** SQLite stores a boolean as an integer, and a float as a double. */
  private static Object readValue(ResultSet result, Column column) throws SQLException {
    Object value = result.getObject(column.getAvroName());
    if (value != null && column.type().equals(DataTypes.BOOLEAN)) {
      return result.getBoolean(column.getAvroName());
    } else if (value != null && column.type().equals(DataTypes.FLOAT)) {
      return result.getFloat(column.getAvroName());
    }
    return value;
  }

  private static String formatDeclaration(Column column) {
    String sqlType =
        switch (column.type().asCql(false, true)) {
          case "tinyint", "smallint", "int", "bigint", "counter", "timestamp", "date", "time" ->
              "BIGINT";
          case "boolean" -> "BOOLEAN";
          case "float", "double" -> "REAL";
          default -> "TEXT";
        };
    return column.getAvroName() + " " + sqlType;
  }

  private static String joinNames(List<Column> columns, boolean isKey) {
    return columns.stream()
        .filter(column -> column.isKey() == isKey)
        .map(Column::getAvroName)
        .collect(joining(","));
  }
}
