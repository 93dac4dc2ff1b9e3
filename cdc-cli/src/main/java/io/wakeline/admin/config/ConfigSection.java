package io.wakeline.admin.config;

import io.wakeline.config.ConfigDefinition;
import io.wakeline.config.ConfigOption;
import io.wakeline.config.Configuration;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.sink.elasticsearch.config.DocumentConfigOptions;
import io.wakeline.sink.elasticsearch.config.SinkOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A section of the command's configuration. The source and sink sections contain those connectors'
 * settings.
 */
public enum ConfigSection {
  PULSAR("pulsar"),
  LOGIN("login"),
  SOURCE("source"),
  SINK("sink");

  private static final Pattern CONNECTION_SETTING =
      Pattern.compile(
          "contactPoints|port|elasticSearchUrl|username|(log|data)TopicPrefix|events\\..*|(loadBalancing|cloud|auth|ssl|aws)\\..*");

  private final String wireName;

  ConfigSection(String wireName) {
    this.wireName = wireName;
  }

  public ConfigDefinition getDefinition() {
    return switch (this) {
      case PULSAR -> PulsarSettings.CATALOG;
      case LOGIN -> LoginSettings.CATALOG;
      case SOURCE -> EngineSettings.CATALOG;
      case SINK -> SinkOptions.CATALOG;
    };
  }

  /**
   * Returns the options that determine what is published or indexed, as opposed to the connection
   * options.
   */
  public List<ConfigOption<?>> getShapingOptions() {
    return switch (this) {
      case PULSAR, LOGIN -> List.of();
      case SOURCE ->
          List.of(
              EngineSettings.COLUMNS,
              EngineSettings.OUTPUT_FORMAT,
              EngineSettings.SWEEPS,
              EngineSettings.BACKFILL);
      case SINK -> DocumentConfigOptions.ALL;
    };
  }

  /** Returns the value of {@code setting} in {@code values}, or its default, as comparable text. */
  public String parseValue(ConfigOption<?> setting, Map<String, String> values) {
    Map<String, String> singleValue =
        Map.of(setting.getName(), values.getOrDefault(setting.getName(), ""));
    return new Configuration(getDefinition(), singleValue).getOptional(setting).toString();
  }

  /**
   * Returns whether {@code name} is an address or a credential. The command's value of such a
   * setting may differ from the one that works on the functions worker.
   */
  public boolean isConnectionSetting(String name) {
    return isSecret(name) || CONNECTION_SETTING.matcher(name).matches();
  }

  public boolean isSecret(String name) {
    return getDefinition().getOptions().stream().anyMatch(s -> s.isSecret() && s.matchesName(name));
  }

  /**
   * Returns the values of variables such as {@code WAKELINE_SOURCE_AUTH_PASSWORD}, keyed by full
   * setting name. An unknown variable with this section's prefix is added to {@code errors}.
   */
  Map<String, String> readEnvironment(Map<String, String> environment, List<String> errors) {
    Map<String, String> namesByVariable = new HashMap<>();
    for (ConfigOption<?> setting : getDefinition().getOptions()) {
      namesByVariable.put(toVariableName(setting.getName()), this + "." + setting.getName());
    }
    Map<String, String> values = new HashMap<>();
    environment.forEach(
        (variable, value) -> {
          String name = namesByVariable.get(variable);
          if (name != null) {
            values.put(name, value);
          } else if (variable.startsWith(toVariableName(""))) {
            errors.add("The variable " + variable + " names no setting. See docs/settings.md.");
          }
        });
    return values;
  }

  private String toVariableName(String setting) {
    String snakeCaseName = setting.replaceAll("(?<=[a-z0-9])(?=[A-Z])|\\W", "_");
    return ("WAKELINE_" + wireName + "_" + snakeCaseName).toUpperCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return wireName;
  }
}
