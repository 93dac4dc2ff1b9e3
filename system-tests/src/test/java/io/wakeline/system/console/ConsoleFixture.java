package io.wakeline.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.JvmProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The servers, the console and the browser of {@link ConsoleIT}, and the steps that its tests
 * share.
 */
final class ConsoleFixture implements AutoCloseable {
  static final String KEYSPACE = "shop";

  /** A job waits for connectors, and for the next status poll. */
  static final Duration JOB_TIMEOUT = TestEnvironment.DEFAULT_TIMEOUT.plusSeconds(60);

  private static final Path SCREENSHOT_DIRECTORY = Path.of("system-tests", "target", "console");

  private final ServerVersions versions = ServerVersions.fromSystemProperties();
  final LocalServers servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
  final TestEnvironment environment = new TestEnvironment(servers);
  final KeyboardBrowser browser = new KeyboardBrowser();
  private final ScheduledExecutorService writeExecutor =
      Executors.newSingleThreadScheduledExecutor();
  ConsoleProcess console;
  JsonRestClient api;
  CqlSession cqlSession;

  void startServers() throws IOException {
    servers.start(
        versions.createCassandraNodeWithAgent(1, ""),
        versions.createPulsarStandalone(),
        versions.createSearchNode());
    environment.createNamespace();
    console = startConsole();
    api = console.createApiClient();
    environment.getDeployer().captureAllTables(ConnectorSpec.ConnectorKind.SOURCE);
    cqlSession = environment.createKeyspace(KEYSPACE);
    browser.openPage(console.getLink());
  }

  /** Runs {@code write} five times a second, until the fixture closes. */
  void startLiveWrites(Runnable write) {
    var unused = writeExecutor.scheduleWithFixedDelay(write, 0, 200, TimeUnit.MILLISECONDS);
  }

  ConsoleProcess startConsole(String... options) throws IOException {
    return new ConsoleProcess(servers.getLocalCluster().getLogDirectory(), options);
  }

  void openOverview() {
    browser.openPage(console.getUrl() + "/#/");
  }

  void openTable(String table, String tab) {
    browser.openPage(console.getUrl() + "/#/tables/" + table + "/" + tab);
  }

  void waitForHealth(String expectedText) {
    TestEnvironment.waitAtMost(JOB_TIMEOUT)
        .untilAsserted(
            () ->
                assertThat(browser.readText(".table-title .badge"))
                    .as(() -> browser.readText("main"))
                    .isEqualTo(expectedText));
  }

  /**
   * Confirms the open dialog with its button {@code name}, and returns the id of the job that
   * starts.
   */
  String confirmDialog(String name) {
    String previousId = getNewestJobId();
    browser.activateControl(name);
    TestEnvironment.waitUntilAsserted(
        () ->
            assertThat(getNewestJobId())
                .as(() -> browser.readText("dialog"))
                .isNotEqualTo(previousId));
    return getNewestJobId();
  }

  /** Opens the dialog of the action {@code name}, confirms it, and waits for the job to succeed. */
  String runAction(String name) {
    browser.activateControl(name);
    return waitForJob(confirmDialog(name), "succeeded");
  }

  /**
   * Waits until the job has ended in {@code expectedState} and the page shows that. Returns its
   * message.
   */
  String waitForJob(String id, String expectedState) {
    JsonNode job =
        TestEnvironment.waitAtMost(JOB_TIMEOUT)
            .until(() -> api.get("/api/v1/jobs/" + id).parseJson(), it -> it.hasNonNull("ended"));
    assertThat(job.get("state").asText()).as(job.toString()).isEqualTo(expectedState);
    browser.waitForText(".job[data-state=" + expectedState + "]", job.get("message").asText());
    return job.get("message").asText();
  }

  /**
   * Checks the current page in both colour schemes and at both widths, and saves a screenshot of
   * each in {@code system-tests/target/console}.
   */
  void checkLayouts(String pageName) throws IOException {
    Files.createDirectories(SCREENSHOT_DIRECTORY);
    for (KeyboardBrowser.Viewport viewport :
        List.of(KeyboardBrowser.Viewport.PHONE, KeyboardBrowser.Viewport.LAPTOP)) {
      for (String colorScheme : List.of("dark", "light")) {
        String name =
            "%s-%s-%s".formatted(pageName, viewport.name().toLowerCase(Locale.ROOT), colorScheme);
        browser.emulateDevice(viewport, colorScheme);
        TestEnvironment.waitUntilAsserted(
            () -> assertThat(isDark()).as(name).isEqualTo(colorScheme.equals("dark")));
        assertThat(
                browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
            .as("%s fits the width", name)
            .isEqualTo(true);
        Files.write(SCREENSHOT_DIRECTORY.resolve(name + ".png"), browser.takeScreenshot());
      }
    }
  }

  boolean isDark() {
    return (Boolean)
        browser.executeScript(
            "return getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0] < 128");
  }

  @Override
  public void close() throws IOException {
    writeExecutor.shutdownNow();
    try (environment;
        browser) {
      if (console != null) {
        console.close();
      }
    }
  }

  private String getNewestJobId() {
    return api.get("/api/v1/jobs").parseJson().at("/0/id").asText();
  }
}
