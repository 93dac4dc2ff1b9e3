package io.wakeline.rows.config;

import io.wakeline.config.ConfigDefinition;
import io.wakeline.config.ConfigOption;
import io.wakeline.runtime.definition.TableDefinitions;
import java.net.URI;

/** Declares the settings of the row function's {@code userConfig}. */
public final class RowSettings {
  public static final ConfigDefinition CATALOG = new ConfigDefinition("row function");

  public static final ConfigOption<TableDefinitions> TABLES =
      CATALOG.addOption(TableDefinitions.OPTION);
  public static final ConfigOption<Boolean> DIFF_TOPIC =
      CATALOG.addOption(
          ConfigOption.ofBoolean(
              "diffTopic",
              false,
              "Also write a diff topic for each data topic among the function's inputs."));
  public static final ConfigOption<String> STATE_DIRECTORY =
      CATALOG.addOption(
          ConfigOption.ofString(
              "stateDirectory",
              "The directory of the store, in which each instance has a subdirectory. Without it, `wakeline-rows` in Java's temporary directory."));
  public static final ConfigOption<Integer> STORE_MEMORY_BYTES =
      CATALOG.addOption(
          ConfigOption.ofInteger(
              "storeMemoryBytes",
              128 << 20,
              8 << 20,
              Integer.MAX_VALUE,
              "The memory for the store's write buffers and block cache, outside the heap."));
  public static final ConfigOption<Integer> MAX_ROW_BYTES =
      CATALOG.addOption(
          ConfigOption.ofInteger(
              "maxRowBytes",
              5_000_000,
              1000,
              16 << 20,
              "The size of the largest row on a row topic. Keep it 200,000 below the broker's `maxMessageSize`."));
  public static final ConfigOption<URI> ADMIN_URL =
      CATALOG.addOption(
          ConfigOption.of(
              "adminUrl",
              "an http or https URL without credentials",
              RowSettings::parseHttpUrl,
              "Pulsar's admin API, with which the function creates its topics and sets their compaction threshold. `cdc apply` does both itself."));
  public static final ConfigOption<String> ADMIN_TOKEN =
      CATALOG.addOption(ConfigOption.ofSecret("adminToken", "The bearer token for `adminUrl`."));

  private RowSettings() {}

  private static URI parseHttpUrl(String text) {
    URI url = URI.create(text);
    if (!text.matches("https?://.+") || url.getHost() == null || url.getUserInfo() != null) {
      throw new IllegalArgumentException();
    }
    return url;
  }
}
