package io.wakeline.cli.output;

import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.text.CredentialRedactor;
import io.wakeline.admin.text.JsonFormatter;
import java.io.PrintWriter;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Prints results to standard output, as text or as JSON lines, and all other messages to standard
 * error.
 */
public final class ConsolePrinter implements ProgressListener {
  private static final Pattern CONTROL_CHARACTER = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean isJsonOutput;
  private final boolean interactive;

  /** Creates a printer. {@code interactive} is true if the terminal can redraw lines. */
  public ConsolePrinter(
      PrintWriter out, PrintWriter err, boolean isJsonOutput, boolean interactive) {
    this.out = out;
    this.err = err;
    this.isJsonOutput = isJsonOutput;
    this.interactive = interactive;
  }

  /** Prints {@code data} as JSON under {@code --json}, and otherwise {@code text}. */
  public void printResult(Object data, Supplier<String> text) {
    out.println(escapeControlCharacters(isJsonOutput ? JsonFormatter.toJson(data) : text.get()));
    out.flush();
  }

  /** Prints {@code text}, which has no JSON form, to standard output. */
  public void printText(String text) {
    out.println(escapeControlCharacters(text));
    out.flush();
  }

  public void printNotice(String text) {
    err.println(escapeControlCharacters(CredentialRedactor.redactUrlCredentials(text)));
    err.flush();
  }

  /** Returns whether the reader has closed standard output, as {@code head} does. */
  public boolean isClosed() {
    return out.checkError();
  }

  public void clearScreen() {
    if (interactive && !isJsonOutput) {
      out.print("\033[H\033[2J");
    }
  }

  @Override
  public void onNotice(String text) {
    printNotice(text);
  }

  @Override
  public ProgressIndicator startPhase(String label) {
    return new ProgressBar(label, err, interactive);
  }

  /**
   * Escapes control characters in {@code text}. Keys and values are user data and must not inject
   * terminal control sequences.
   */
  private static String escapeControlCharacters(String text) {
    return CONTROL_CHARACTER
        .matcher(text)
        .replaceAll(
            match -> Matcher.quoteReplacement("\\u%04x".formatted((int) match.group().charAt(0))));
  }
}
