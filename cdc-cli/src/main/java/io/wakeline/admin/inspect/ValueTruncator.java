package io.wakeline.admin.inspect;

/** Bounds the size of displayed values, since a row may have 32 MiB. */
final class ValueTruncator {
  private static final int MAX_LENGTH = 2000;

  private ValueTruncator() {}

  static String truncateValue(String text) {
    return text.length() <= MAX_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_LENGTH, -1)) + "…";
  }
}
