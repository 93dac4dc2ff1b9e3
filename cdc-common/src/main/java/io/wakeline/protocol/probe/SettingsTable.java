package io.wakeline.protocol.probe;

/**
 * The names of the virtual table in which an agent shows its version and those settings that affect
 * its frames.
 */
public final class SettingsTable {
  public static final String TABLE = "settings";
  public static final String QUALIFIED_NAME = ProbeTable.KEYSPACE + "." + TABLE;
  public static final String NAME_COLUMN = "name";
  public static final String VALUE_COLUMN = "value";

  /** The name of the row with the agent's pattern. The row is absent if the setting is. */
  public static final String CHANGE_TABLES = "changeTables";

  /** The name of the row with the agent's release. */
  public static final String VERSION = "version";

  private SettingsTable() {}
}
