package io.wakeline.row;

/** The message properties that a row topic and a diff topic have beside those of a data topic. */
public final class RowProperties {
  /**
   * On a row topic: {@code c} for a new key, {@code u} for an existing one, {@code d} for a delete.
   */
  public static final String CHANGE = "change";

  /** On a diff topic: a number that increases with each new event of a topic partition. */
  public static final String SEQUENCE = "sequence";

  private RowProperties() {}
}
