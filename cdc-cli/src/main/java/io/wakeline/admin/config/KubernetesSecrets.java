package io.wakeline.admin.config;

import io.wakeline.config.ConfigOption;
import io.wakeline.config.Configuration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the references to Kubernetes secrets that a connector is created with. Pulsar's {@code
 * KubernetesSecretsProviderConfigurator} turns each into an environment variable of the pod.
 */
public final class KubernetesSecrets {
  /** The pod's command runs in a shell, which may drop a variable with any other name. */
  private static final Pattern SETTING_SUFFIX = Pattern.compile("([A-Za-z_]\\w*)\\.(path|key)");

  private static final Set<String> REQUIRED_FIELDS = Set.of("path", "key");

  private KubernetesSecrets() {}

  /**
   * Returns the {@code path} and {@code key} of each variable under {@code option}, and adds an
   * error to {@code settings} for each invalid entry.
   */
  public static Map<String, Map<String, String>> parseSecrets(
      Configuration settings, ConfigOption<String> option) {
    String prefix = option.getName().replace("*", "");
    Map<String, Map<String, String>> secrets = new TreeMap<>();
    settings
        .getMatchingValues(option)
        .forEach(
            (name, value) -> {
              Matcher matcher = SETTING_SUFFIX.matcher(name.substring(prefix.length()));
              if (matcher.matches()) {
                secrets
                    .computeIfAbsent(matcher.group(1), unused -> new TreeMap<>())
                    .put(matcher.group(2), value);
              } else {
                settings.addError(describeExpectedForm(name));
              }
            });
    secrets.forEach(
        (variable, fields) -> {
          if (!fields.keySet().equals(REQUIRED_FIELDS)) {
            settings.addError(describeExpectedForm(prefix + variable));
          }
        });
    return secrets;
  }

  private static String describeExpectedForm(String name) {
    return name
        + " is not a reference to a Kubernetes secret. Write VARIABLE: {path: SECRET_NAME, key: KEY}, with only letters, digits and underscores in VARIABLE.";
  }
}
