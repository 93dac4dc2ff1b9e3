package io.wakeline.system.model;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.topic.TopicNames;
import java.time.Instant;
import java.util.List;

/** A Cassandra table whose schema, DDL and writes depend only on a seed. */
final class ModelTable {
  final String qualifiedName;
  final String dataTopic;
  final ModelRandomSource random;
  final RandomTableGenerator schema;
  final RandomWriteGenerator writeGenerator;
  final TableHistory history;

  private final TestEnvironment environment;
  private final CqlSession session;

  ModelTable(
      TestEnvironment environment,
      CqlSession session,
      String name,
      boolean isCounterTable,
      long seed) {
    this.environment = environment;
    this.session = session;
    qualifiedName = session.getKeyspace().orElseThrow().asInternal() + "." + name;
    dataTopic = TopicNames.DATA_PREFIX + qualifiedName;
    history = new TableHistory(name);
    random = new ModelRandomSource(seed);
    boolean supportsVectors =
        session.getMetadata().getNodes().values().stream()
            .allMatch(node -> node.getCassandraVersion().getMajor() >= 5);
    schema =
        new RandomTableGenerator(
            name, isCounterTable, supportsVectors, random, this::executeStatement);
    writeGenerator = new RandomWriteGenerator(schema, random);
  }

  void create(boolean isCdcEnabled) {
    schema.createTable(isCdcEnabled);
    writeGenerator.choosePartitions();
  }

  /**
   * Executes one random schema change or truncate, or runs {@code otherOperation}, or does nothing.
   */
  void executeRandomDdl(Runnable otherOperation) {
    switch (random.nextIntBetween(1, 14)) {
      case 1, 2 -> truncate();
      case 3, 4 -> schema.addColumn();
      case 5 -> schema.dropColumn();
      case 6 -> schema.renameKeyColumn();
      case 7, 8 -> schema.addUserTypeFields();
      case 9 -> recreate();
      case 10, 11 -> otherOperation.run();
      default -> {}
    }
  }

  void truncate() {
    executeStatement("TRUNCATE " + schema.name);
  }

  /**
   * Drops and creates the table. This is the only change that needs a schema compatibility policy,
   * because the new column types are arbitrary.
   */
  private void recreate() {
    for (String topic : List.of(dataTopic, TopicNames.getChangeTopic(dataTopic))) {
      environment.getTopicAdmin().allowAnySchema(topic);
    }
    executeStatement("DROP TABLE " + schema.name);
    create(true);
  }

  void executeWrites(int writeCount) {
    for (int i = 0; i < writeCount; i++) {
      try {
        executeStatement(writeGenerator.generateStatement());
      } catch (InvalidQueryException e) {
        // The generator does not know whether a list has a first element.
        if (!e.getMessage().matches("(?i).*(list index|list which is null).*")) {
          throw e;
        }
        addComment("rejected");
      }
    }
  }

  void executeStatement(String statement) {
    history.addStatement(statement);
    if (statement.matches("(?s)(CREATE|ALTER|DROP) .*")) {
      // Cassandra applies schema changes one at a time, and the request timeout covers its queue.
      synchronized (session) {
        session.execute(statement);
      }
    } else {
      session.execute(statement);
    }
  }

  void addComment(String text) {
    history.addComment(text);
  }

  /** Waits until every short TTL written so far has expired. */
  void waitForShortTtls() {
    waitPastShortTtls(1);
  }

  /**
   * Waits until the expiries of all short TTLs are on the log topic, where {@code cdc wait} covers
   * them. The engine delays an expiry by one tick of the broker, which may add another.
   */
  void waitForShortExpiries() {
    waitPastShortTtls(4);
  }

  private static void waitPastShortTtls(int marginSeconds) {
    Instant lastExpiryTime =
        Instant.now().plusSeconds(RandomWriteGenerator.MAX_SHORT_TTL_SECONDS + marginSeconds);
    TestEnvironment.waitAtMost(TestEnvironment.DEFAULT_TIMEOUT)
        .until(() -> Instant.now().isAfter(lastExpiryTime));
  }

  RowTopicOracle selectRowTopicOracle() {
    return RowTopicOracle.selectTable(session, schema.name);
  }

  /** Returns the result of {@code SELECT *}. */
  List<NormalizedRow> selectRows() {
    return session
        .execute("SELECT * FROM " + schema.name)
        .map(
            row ->
                NormalizedRow.fromDriverRow(
                    row, schema.partitionKeyColumns.size(), schema.getPrimaryKeyColumns().size()))
        .all();
  }
}
