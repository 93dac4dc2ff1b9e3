package io.wakeline.admin.config;

import io.wakeline.config.ConfigDefinition;
import io.wakeline.config.ConfigOption;
import io.wakeline.config.Configuration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The {@code login} section: the command's own credentials, which no connector ever receives. */
final class LoginSettings {
  static final ConfigDefinition CATALOG = new ConfigDefinition("login");

  private static final String CASSANDRA_PREFIX = "cassandra.";
  private static final String SEARCH_PREFIX = "elasticsearch.";
  private static final String SOURCE_LOGIN_PREFIX = "auth.";
  private static final List<String> SINK_LOGIN_NAMES =
      List.of("username", "password", "token", "apiKey", "aws.region");

  private static final ConfigOption<String> CASSANDRA_USERNAME =
      addSecret(
          CASSANDRA_PREFIX + "username",
          "The command's role, in place of `source.auth.*`. `enable` and `disable` need `ALTER`.");
  private static final ConfigOption<String> CASSANDRA_PASSWORD =
      addSecret(CASSANDRA_PREFIX + "password", "Its password.");
  private static final ConfigOption<String> SEARCH_USERNAME =
      addSecret(SEARCH_PREFIX + "username", "The command's user, in place of the sink's login.");
  private static final ConfigOption<String> SEARCH_PASSWORD =
      addSecret(SEARCH_PREFIX + "password", "Its password.");
  private static final ConfigOption<String> SEARCH_TOKEN =
      addSecret(SEARCH_PREFIX + "token", "A bearer token, in place of the sink's login.");
  private static final ConfigOption<String> SEARCH_API_KEY =
      addSecret(SEARCH_PREFIX + "apiKey", "An encoded API key, in place of the sink's login.");

  private LoginSettings() {}

  static void validate(Map<String, String> login) {
    Configuration settings = new Configuration(CATALOG, login);
    for (List<ConfigOption<String>> pair :
        List.of(
            List.of(CASSANDRA_USERNAME, CASSANDRA_PASSWORD),
            List.of(SEARCH_USERNAME, SEARCH_PASSWORD))) {
      if (login.containsKey(pair.get(0).getName()) != login.containsKey(pair.get(1).getName())) {
        settings.addError(
            pair.get(0).getName() + " and " + pair.get(1).getName() + " must be given together.");
      }
    }
    if (Stream.of(SEARCH_USERNAME, SEARCH_TOKEN, SEARCH_API_KEY).filter(settings::isSet).count()
        > 1) {
      settings.addError(
          "More than one of elasticsearch.username, token and apiKey is given. Keep one.");
    }
    settings.throwIfInvalid();
  }

  /**
   * Returns {@code connectorValues} with the connector's credentials replaced by those in {@code
   * login}, if it has any for that server. The connector's references are then not resolved, so
   * their files and variables need to exist only on the functions worker.
   */
  static Map<String, String> replaceCredentials(
      ConfigSection section, Map<String, String> connectorValues, Map<String, String> login) {
    boolean isSource = section == ConfigSection.SOURCE;
    String serverPrefix = isSource ? CASSANDRA_PREFIX : SEARCH_PREFIX;
    Map<String, String> credentials = new TreeMap<>();
    login.forEach(
        (name, value) -> {
          if (name.startsWith(serverPrefix)) {
            credentials.put(
                (isSource ? SOURCE_LOGIN_PREFIX : "") + name.substring(serverPrefix.length()),
                value);
          }
        });
    Map<String, String> values = new TreeMap<>(connectorValues);
    if (!credentials.isEmpty()) {
      values
          .keySet()
          .removeIf(
              name ->
                  isSource
                      ? name.startsWith(SOURCE_LOGIN_PREFIX)
                      : SINK_LOGIN_NAMES.contains(name));
      values.putAll(credentials);
    }
    return values;
  }

  private static ConfigOption<String> addSecret(String name, String description) {
    return CATALOG.addOption(ConfigOption.ofSecret(name, description));
  }
}
