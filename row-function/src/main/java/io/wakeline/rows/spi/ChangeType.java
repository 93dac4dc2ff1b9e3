package io.wakeline.rows.spi;

import org.jspecify.annotations.Nullable;

/** What a message does to its key. */
public enum ChangeType {
  CREATE("c"),
  UPDATE("u"),
  DELETE("d");

  private final String wireName;

  ChangeType(String wireName) {
    this.wireName = wireName;
  }

  public String getWireName() {
    return wireName;
  }

  /** Returns the type named {@code wireName}, or null if there is none. */
  public static @Nullable ChangeType fromWireName(@Nullable String wireName) {
    for (ChangeType type : values()) {
      if (type.wireName.equals(wireName)) {
        return type;
      }
    }
    return null;
  }
}
