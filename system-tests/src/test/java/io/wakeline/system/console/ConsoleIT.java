package io.wakeline.system.console;

import static io.wakeline.environment.TestEnvironment.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.IndexProbe;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.SearchNode;
import io.wakeline.system.DedicatedServers;
import io.wakeline.system.PackagedCliRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/**
 * An operator's jobs in the console, by keyboard in a real browser. Later tests use the tables of
 * earlier ones.
 */
@DedicatedServers
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT {
  private static final String PRODUCTS = "shop.products";
  private static final String READINGS = "shop.readings";
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String[] HIDDEN_VALUES = {"owner@example.com", "555-0100"};

  private ConsoleFixture fixture;
  private KeyboardBrowser browser;
  private IndexProbe products;

  @BeforeAll
  void startServers() throws IOException {
    fixture = new ConsoleFixture();
    fixture.startServers();
    browser = fixture.browser;
    products = fixture.environment.getIndex(PRODUCTS);
  }

  @AfterEach
  void checkBrowserLog() {
    browser.emulateDevice(KeyboardBrowser.Viewport.LAPTOP, "light");
    assertThat(browser.drainErrors()).isEmpty();
  }

  @AfterAll
  void stopServers() throws IOException {
    fixture.close();
  }

  @Test
  @Order(1)
  void signsInByLinkAndListsNewTables() throws IOException {
    browser.waitForText("main", "Cassandra has no tables yet");
    assertThat(browser.getCurrentUrl()).doesNotContain("token");
    fixture.checkLayouts("overview-empty");
    browser.activateControl("Switch between light and dark");
    assertThat(fixture.isDark()).isTrue();
    browser.pressKeys(Keys.ENTER);

    fixture
        .environment
        .getSearchClient()
        .sendRequest(
            "PUT",
            "/" + READINGS,
            "{\"mappings\": {\"properties\": {\"v\": {\"type\": \"integer\"}}}}")
        .requireOk();
    fixture.cqlSession.execute(
        "CREATE TABLE readings (sensor text, seq int, v text, PRIMARY KEY (sensor, seq)) WITH cdc = true");
    fixture.cqlSession.execute("INSERT INTO readings (sensor, seq, v) VALUES ('a', 1, '20')");
    fixture.cqlSession.execute(
        "CREATE TABLE products (id int PRIMARY KEY, name text, price double, owner_email text, phone text)");
    IntStream.rangeClosed(1, 20).forEach(id -> writeProduct(id, "Kettle"));
    Random random = new Random(1);
    fixture.startLiveWrites(
        () ->
            random
                .ints(random.nextInt(12), 0, 200)
                .forEach(
                    seq ->
                        fixture.cqlSession.execute(
                            "INSERT INTO readings (sensor, seq, v) VALUES ('live', ?, ?)",
                            seq,
                            String.valueOf(random.nextInt(100)))));

    browser.waitForText("[data-table='shop.products']", "CDC off");
    browser.waitForText("[data-table='shop.readings']", "Healthy");
    assertThat(browser.readTexts("tbody th a")).containsExactly(READINGS, PRODUCTS);
    browser.activateControl("Table");
    waitUntilAsserted(
        () -> assertThat(browser.readTexts("tbody th a")).containsExactly(PRODUCTS, READINGS));
    browser.pressKeys("/", "READ");
    waitUntilAsserted(() -> assertThat(browser.readTexts("tbody th a")).containsExactly(READINGS));
  }

  @Test
  @Order(2)
  void enablesATableFromItsPreviewAndPlan() throws IOException {
    fixture.openOverview();
    browser.activateControl("Enable " + PRODUCTS);
    browser.waitForText(".preview", "'Kettle'", "\"Kettle\"", HIDDEN_VALUES[0]);
    browser.enterText("Filter", "row.prize > 0.0");
    browser.waitForText(".preview", "index.filter", "prize");
    browser.enterText("Filter", "row.price > 0.0");
    browser.enterText("Column owner_email", "Exclude");
    browser.enterText("Column phone", "Hash");
    browser.waitForText(
        "textarea", "shop.products:", "- owner_email", "hash: sha256", "row.price > 0.0");
    browser.waitForText(".plan", "Costs a snapshot", "index.fields.phone.hash");
    waitUntilAsserted(
        () ->
            assertThat(browser.readText(".preview"))
                .contains("\"Kettle\"")
                .doesNotContain(HIDDEN_VALUES));
    fixture.checkLayouts("enable");

    browser.activateControl("Enable " + PRODUCTS);
    String jobId = fixture.confirmDialog("Enable");
    browser.waitForText(".job", "Apply definition");
    browser.reloadPage();
    fixture.waitForJob(jobId, "succeeded");

    assertThat(products.countDocuments()).isEqualTo(20);
    assertThat(products.fetchDocument("1").orElseThrow().toString())
        .contains("Kettle", "phone")
        .doesNotContain(HIDDEN_VALUES);
    fixture.waitForHealth("Healthy");
    waitUntilAsserted(() -> assertThat(browser.readTexts(".stage[data-state=ok]")).hasSize(3));
    assertThat(browser.readTexts(".chart canvas")).hasSize(4);
    assertThat(browser.readText(".checkpoints")).contains("engine@", "sink@", "in cdc_raw");
  }

  @Test
  @Order(3)
  void revealsNoHiddenColumnThroughADraft() {
    String draft =
        "{\"definition\": {\"index\": {\"fields\": {\"phone\": {\"drop\": true}, \"copy\": {\"expression\": \"has(row.phone) ? row.phone + 'x' : 'none'\"}}}}}";
    for (String body : List.of("{\"definition\": {}}", draft)) {
      assertThat(
              fixture
                  .api
                  .sendRequest("POST", "/api/v1/tables/shop.products/preview", body)
                  .parseJson()
                  .toString())
          .contains("Kettle", "owner_email is hidden")
          .doesNotContain(HIDDEN_VALUES);
    }
    assertThat(
            fixture
                .api
                .sendRequest(
                    "POST",
                    "/api/v1/tables/shop.products/apply",
                    "{\"definition\": {}, \"revision\": 0}")
                .body())
        .contains("has changed since it was loaded");
  }

  @Test
  @Order(4)
  void tailsEventsAsTextWithOneReaderForTenViewers() throws IOException {
    fixture.openTable(PRODUCTS, "");
    browser.activateControl("Live tail");
    browser.waitForText("main", "Waiting for events");
    writeProduct(2, MARKUP);
    fixture.cqlSession.execute("DELETE FROM products WHERE id = 20");
    browser.waitForText(".events", MARKUP, "delete", "hidden");
    assertThat(browser.readTexts("main img")).isEmpty();
    IntStream.range(0, 10)
        .parallel()
        .forEach(
            i ->
                assertThat(fixture.api.get("/api/v1/tables/shop.products/tail").body())
                    .contains("onerror")
                    .doesNotContain(HIDDEN_VALUES));
    String statsPath = "/admin/v2/persistent/public/astracdc/data-shop.products/stats";
    waitUntilAsserted(
        () ->
            assertThat(
                    fixture
                        .environment
                        .getAdminClient()
                        .get(statsPath)
                        .parseJson()
                        .get("subscriptions")
                        .fieldNames())
                .toIterable()
                .filteredOn(name -> name.startsWith("reader-"))
                .hasSize(1));
    fixture.checkLayouts("tail");
  }

  @Test
  @Order(5)
  void marksAnEditedDocumentAndRepairsIt() throws IOException {
    fixture.openTable(PRODUCTS, "lookup");
    lookUpProduct("1", "Equal");
    lookUpProduct("one", "does not fit the column id");
    lookUpProduct("404", "No row and no document");
    products.replaceSource(
        "1",
        "{\"name\": \"Teapot\", \"price\": 19.5, \"phone\": \"555-0100\", \"owner_email\": \"owner@example.com\"}");
    lookUpProduct("1", "Different");
    assertThat(browser.readText(".differs[data-field=name]")).contains("'Kettle'", "\"Teapot\"");
    assertThat(browser.readText(".differs")).contains("phone").doesNotContain("price");
    assertThat(fixture.api.get("/api/v1/tables/shop.products/lookup?key=1").body())
        .contains("Teapot")
        .doesNotContain(HIDDEN_VALUES);
    fixture.checkLayouts("lookup");

    browser.activateControl("Verify");
    assertThat(fixture.waitForJob(fixture.confirmDialog("Verify"), "failed"))
        .contains("1 difference");
    browser.activateControl("Verify");
    browser.toggleCheckbox("Repair");
    assertThat(fixture.waitForJob(fixture.confirmDialog("Verify"), "succeeded"))
        .contains("repaired");
    lookUpProduct("1", "Equal");
  }

  @Test
  @Order(6)
  void pausesAndResumesOnAPhone() {
    browser.emulateDevice(KeyboardBrowser.Viewport.PHONE, "dark");
    fixture.openTable(PRODUCTS, "");
    int jobCount = fixture.api.get("/api/v1/jobs").parseJson().size();
    browser.activateControl("Pause");
    browser.waitForText("dialog", "Pause shop.products?");
    browser.pressKeys(Keys.ENTER);
    waitUntilAsserted(() -> assertThat(browser.readTexts("dialog")).isEmpty());
    assertThat(fixture.api.get("/api/v1/jobs").parseJson())
        .as("A second Enter cancels")
        .hasSize(jobCount);

    fixture.runAction("Pause");
    writeProduct(21, "Toaster");
    fixture.waitForHealth("Paused");
    assertThat(products.fetchDocument("21")).isEmpty();
    fixture.runAction("Resume");
    waitUntilAsserted(() -> assertThat(products.fetchDocument("21")).isPresent());
  }

  @Test
  @Order(7)
  void listsAndRetriesDeadLetters() throws IOException {
    fixture.openTable(READINGS, "dead-letters");
    browser.waitForText("main", "No dead letters");
    fixture.cqlSession.execute("INSERT INTO readings (sensor, seq, v) VALUES ('a', 2, 'warm')");
    browser.waitForText(".dead-letters", "sink", "warm");
    fixture.waitForHealth("Unhealthy");
    fixture.checkLayouts("dead-letters");
    assertThat(
            fixture
                .api
                .get("/api/v1/tables/shop.readings/lookup?key=a&key=2")
                .parseJson()
                .get("outcome")
                .asText())
        .isEqualTo("missing");
    assertThat(
            fixture
                .api
                .get("/api/v1/tables/shop.readings/lookup?key=a")
                .parseJson()
                .get("outcome")
                .asText())
        .isEqualTo("equal");

    fixture.cqlSession.execute("UPDATE readings SET v = '25' WHERE sensor = 'a' AND seq = 2");
    assertThat(fixture.runAction("Retry all")).contains("Retried 1 dead letter");
    browser.waitForText("main", "No dead letters");
    assertThat(fixture.environment.getIndex(READINGS).fetchDocumentIds()).contains("[\"a\",2]");
  }

  @Test
  @Order(8)
  void backfillsAndReindexesAcrossAReload() {
    products.replaceSource("3", "{\"name\": \"Teapot\"}");
    fixture.openTable(PRODUCTS, "");
    fixture.runAction("Backfill");
    assertThat(products.fetchDocument("3").orElseThrow().get("name").asText()).isEqualTo("Kettle");

    browser.activateControl("Reindex");
    String jobId = fixture.confirmDialog("Reindex");
    browser.reloadPage();
    browser.waitForText(".job[data-state=running]", "Reindex");
    assertThat(fixture.waitForJob(jobId, "succeeded")).contains("generation 1");
    assertThat(products.countDocuments()).isEqualTo(20);

    browser.activateControl("Definition");
    assertThat(fixture.runAction("Roll back")).contains("generation 0");
    fixture.runAction("Delete standby");
    waitUntilAsserted(
        () ->
            assertThat(browser.readText("main"))
                .contains("Readers search generation 0.")
                .doesNotContain("is the standby"));
  }

  @Test
  @Order(9)
  void validatesContinuouslyOnceTheYamlAsksForIt() throws IOException {
    fixture.openTable(READINGS, "definition");
    browser.enterText(
        "YAML", "tables: {shop.readings: {validation: {interval: 1h, repair: true}}}");
    browser.waitForText(".plan", "validation.interval");
    browser.activateControl("Apply " + READINGS);
    fixture.waitForJob(fixture.confirmDialog("Apply"), "succeeded");
    TestEnvironment.waitAtMost(ConsoleFixture.JOB_TIMEOUT)
        .untilAsserted(
            () -> assertThat(browser.readText(".validation-card")).contains("All equal"));
    browser.activateControl("Dismiss");
    waitUntilAsserted(
        () ->
            assertThat(browser.readText(".chart:nth-child(2) strong"))
                .as("Throughput")
                .matches("[1-9].*"));
    fixture.checkLayouts("pipeline");
    browser.activateControl(browser.readText(".validation-card summary"));
    browser.waitForText(".validation-card", "Last found equal", String.valueOf(Long.MIN_VALUE));
    browser.activateControl("Jobs");
    browser.waitForText("main", "Apply definition", "Succeeded");
    fixture.checkLayouts("jobs");
  }

  @Test
  @Order(10)
  void marksAStoppedSinkWithItsFixAndRewindsIt() throws IOException {
    ConnectorSpec sink =
        fixture.environment.getDeployer().loadShipped(ConnectorSpec.ConnectorKind.SINK);
    fixture.openTable(PRODUCTS, "");
    fixture.environment.getWorkerClient().stopConnector(sink);
    try {
      browser.waitForText(".stage[data-stage=sink]", "Behind");
      browser.waitForText(".callout", "sink: ", "Fix: ");
      assertThat(browser.readText(".stage[data-stage=engine]")).contains("OK");
      fixture.checkLayouts("pipeline-failing");
      browser.activateControl("Rewind");
      browser.enterText("Stage", "Sink");
      browser.enterText("Back to", "tomorrow" + Keys.ENTER);
      browser.waitForText("dialog", "is not a time");
      browser.enterText("Back to", "earliest");
      assertThat(fixture.waitForJob(fixture.confirmDialog("Rewind"), "succeeded"))
          .contains("The sink of shop.products restarts at");
    } finally {
      fixture.environment.getWorkerClient().startConnector(sink);
    }
    fixture.waitForHealth("Healthy");
  }

  @Test
  @Order(11)
  void servesStatusAndMetricsToMachines() throws IOException {
    JsonNode expected =
        new PackagedCliRunner(Path.of("").toAbsolutePath())
            .run("status", "--json")
            .parseJsonLines()
            .get(0)
            .get("tables");
    JsonNode tables = fixture.api.get("/api/v1/tables").parseJson();
    assertThat(tables)
        .extracting(table -> table.get("table").asText())
        .containsExactly(PRODUCTS, READINGS);
    assertThat(tables.get(0).fieldNames())
        .toIterable()
        .containsExactlyElementsOf(expected.get(0)::fieldNames);
    assertThat(fixture.api.get("/metrics").body()).contains("table=\"shop.products\"");
  }

  /**
   * Repeats the rows of the real response, and prints the time from navigation to the painted list.
   */
  @ParameterizedTest
  @Order(12)
  @ValueSource(ints = {200, 1000})
  void listsAndSearchesManyTables(int tableCount) {
    String script =
        """
        const parseJson = Response.prototype.json;
        Response.prototype.json = async function () {
          const json = await parseJson.call(this);
          json.tables = Array.from({length: %d}, (_, i) => ({...json.tables[i %% 2], table: 'shop.t' + i}));
          return json;
        };
        new MutationObserver((_, observer) => {
          if (document.querySelector('tbody tr')) {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => window.renderMillis = Math.round(performance.now())));
          }
        }).observe(document, {childList: true, subtree: true});
        """
            .formatted(tableCount);
    browser.runWithPreloadScript(
        script,
        () -> {
          fixture.openOverview();
          Object millis =
              TestEnvironment.waitAtMost(TestEnvironment.DEFAULT_TIMEOUT)
                  .until(
                      () -> browser.executeScript("return window.renderMillis"), Objects::nonNull);
          System.out.println(
              "The overview rendered " + tableCount + " tables in " + millis + " ms.");
          assertThat(browser.readTexts("tbody tr")).hasSize(Math.min(tableCount, 250));
          String lastTable = "shop.t" + (tableCount - 1);
          browser.enterText("Search tables", lastTable);
          waitUntilAsserted(
              () -> assertThat(browser.readTexts("tbody th a")).containsExactly(lastTable));
        });
  }

  @Test
  @Order(13)
  void readOnlyConsoleOffersNoActionAndShowsNoGreenOnceItStops() throws IOException {
    Path tokenFile =
        Files.writeString(
            fixture.servers.getLocalCluster().getDataDirectory().resolve("token"),
            "token-from-a-file\n");
    try (ConsoleProcess readOnly =
        fixture.startConsole("--read-only", "--token-file", tokenFile.toString())) {
      browser.openPage(readOnly.getLink() + "#/tables/" + PRODUCTS + "/definition");
      browser.enterText("Access token", "wrong-token" + Keys.ENTER);
      browser.waitForText("main", "not the console's token");
      fixture.checkLayouts("sign-in");
      browser.enterText("Access token", "token-from-a-file" + Keys.ENTER);
      browser.waitForText("body", "Read-only", "excludeColumns");
      assertThat(browser.readTexts("main button")).containsExactly("Copy");
      browser.activateControl("Tables");
      browser.waitForText("tbody", "Healthy");
      fixture.checkLayouts("overview");
      assertThat(readOnly.readOutput()).doesNotContain("token-from-a-file");
    }
    browser.waitForText("#outage", "The console does not respond");
    assertThat(browser.readTexts("tbody .badge")).containsExactly("Unknown", "Unknown");
  }

  @Test
  @Order(14)
  void disablesATable() {
    fixture.openTable(READINGS, "definition");
    fixture.runAction("Disable");
    fixture.waitForHealth("CDC off");
  }

  @ParameterizedTest
  @Order(15)
  @CsvSource({SearchNode.NAME + ", Elasticsearch", PulsarStandalone.NAME + ", Pulsar"})
  void showsAnUnreachableServerAndNothingGreen(String serverName, String expectedText)
      throws IOException {
    fixture.openTable(PRODUCTS, "");
    fixture.servers.getLocalCluster().getServer(serverName).kill();
    browser.waitForText("#outage", expectedText);
    assertThat(browser.readTexts(".table-title .good, .stage .good")).isEmpty();
    fixture.checkLayouts("without-" + serverName);
    assertThat(fixture.console.readOutput()).doesNotContain("ERROR").doesNotContain(HIDDEN_VALUES);
  }

  private void lookUpProduct(String id, String expectedText) {
    browser.enterText("id", id + Keys.ENTER);
    browser.waitForText("#lookup-result", expectedText);
  }

  private void writeProduct(int id, String name) {
    fixture.cqlSession.execute(
        "INSERT INTO products (id, name, price, owner_email, phone) VALUES (?, ?, 19.5, ?, ?)",
        id,
        name,
        HIDDEN_VALUES[0],
        HIDDEN_VALUES[1]);
  }
}
