package io.wakeline.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.environment.TestEnvironment;
import java.io.File;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * A headless Chromium that is operated by keyboard alone: it reaches each control with Tab, so a
 * test fails on one that is not focusable. Selectors are CSS.
 */
final class KeyboardBrowser implements AutoCloseable {
  private static final int MAX_TAB_COUNT = 80;
  private static final String CONTROLS = "a, button, summary, input, select, textarea";

  /** The sizes of the viewport, in CSS pixels. */
  enum Viewport {
    LAPTOP(1280, 800),
    PHONE(375, 740);

    private final int width;
    private final int height;

    Viewport(int width, int height) {
      this.width = width;
      this.height = height;
    }
  }

  private final ChromeDriver driver;

  KeyboardBrowser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(findExecutable("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "WARNING"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(findExecutable("chromedriver"))
                .build(),
            options);
    emulateDevice(Viewport.LAPTOP, "light");
  }

  /** Sets the viewport, and the system's {@code colorScheme}: light or dark. */
  void emulateDevice(Viewport viewport, String colorScheme) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of(
            "width",
            viewport.width,
            "height",
            viewport.height,
            "deviceScaleFactor",
            1,
            "mobile",
            false));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
  }

  /**
   * Loads {@code url} as a new document, also if only its fragment differs from the current one.
   */
  void openPage(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  void reloadPage() {
    driver.navigate().refresh();
  }

  String getCurrentUrl() {
    return driver.getCurrentUrl();
  }

  Object executeScript(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Runs {@code script} before the page's own, in each document that {@code action} loads. */
  void runWithPreloadScript(String script, Runnable action) {
    Map<String, Object> identifier =
        driver.executeCdpCommand("Page.addScriptToEvaluateOnNewDocument", Map.of("source", script));
    try {
      action.run();
    } finally {
      driver.executeCdpCommand("Page.removeScriptToEvaluateOnNewDocument", identifier);
    }
  }

  /** Returns the rendered text of each match of {@code selector}. */
  List<String> readTexts(String selector) {
    List<?> texts =
        (List<?>)
            executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.localName === 'textarea' ? e.value : e.innerText)",
                selector);
    return texts.stream().map(String::valueOf).toList();
  }

  String readText(String selector) {
    return String.join("\n", readTexts(selector));
  }

  void waitForText(String selector, String... expectedTexts) {
    TestEnvironment.waitUntilAsserted(
        () ->
            assertThat(readText(selector))
                .as(() -> selector + " in: " + readText("body"))
                .contains(expectedTexts));
  }

  /** Tabs to the enabled control whose name starts with {@code name}, and presses Enter. */
  void activateControl(String name) {
    focusControl(name);
    pressKeys(Keys.ENTER);
  }

  void toggleCheckbox(String name) {
    focusControl(name);
    pressKeys(Keys.SPACE);
  }

  /**
   * Replaces the content of a text field, or selects the option of a list that starts with {@code
   * text}.
   */
  void enterText(String name, String text) {
    if (!focusControl(name).equals("select")) {
      new Actions(driver).keyDown(Keys.CONTROL).sendKeys("a").keyUp(Keys.CONTROL).perform();
    }
    pressKeys(text);
  }

  void pressKeys(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /**
   * Returns the script errors and policy violations since the last call, without failed requests.
   */
  List<String> drainErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("/api/v1/"))
        .toList();
  }

  byte[] takeScreenshot() {
    Object height = executeScript("return document.documentElement.scrollHeight");
    Map<String, Object> clip =
        Map.of(
            "x",
            0,
            "y",
            0,
            "width",
            executeScript("return innerWidth"),
            "height",
            height,
            "scale",
            1);
    return Base64.getDecoder()
        .decode(
            (String)
                driver
                    .executeCdpCommand(
                        "Page.captureScreenshot",
                        Map.of("captureBeyondViewport", true, "clip", clip))
                    .get("data"));
  }

  @Override
  public void close() {
    driver.quit();
  }

  /**
   * Returns the tag name of the control. Only the controls of an open dialog count while it is
   * open.
   */
  private String focusControl(String name) {
    String lookup =
        """
        const getName = e => e.ariaLabel ?? (e.labels?.[0] ?? e).textContent;
        const root = document.querySelector('dialog') ?? document;
        const controls = [...root.querySelectorAll(arguments[0])].filter(e => !e.disabled);
        const control = controls.find(e => getName(e) === arguments[1])
            ?? controls.find(e => getName(e).startsWith(arguments[1]));
        """;
    TestEnvironment.waitUntilAsserted(
        () ->
            assertThat(executeScript(lookup + "return !!control", CONTROLS, name))
                .as(() -> name + " in: " + readText("body"))
                .isEqualTo(true));
    for (int i = 0; i < MAX_TAB_COUNT; i++) {
      if (executeScript(
              lookup + "return control === document.activeElement && control.localName",
              CONTROLS,
              name)
          instanceof String tagName) {
        return tagName;
      }
      pressKeys(Keys.TAB);
    }
    throw new AssertionError("Tab does not reach the control " + name + ".");
  }

  private static File findExecutable(String name) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .map(directory -> new File(directory, name))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    name
                        + " is not on the PATH. On Debian: apt-get install chromium chromium-driver"));
  }
}
