package io.wakeline.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The values that a user set for the options of a {@link ConfigDefinition}.
 *
 * <p>Errors are collected so that the user sees all of them at once: read the values, call {@link
 * #addError} for invalid combinations, then call {@link #throwIfInvalid}. Until then, a value that
 * cannot be parsed is treated as unset.
 */
public final class Configuration {
  private static final Pattern SECRET_REFERENCE = Pattern.compile("\\$\\{(file|env):(.+)}");

  private final ConfigDefinition definition;
  private final Map<String, String> explicitValues = new TreeMap<>();
  private final Map<String, Object> structuredValues = new TreeMap<>();
  private final List<String> errors = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  /** Parses a configuration that has no Pulsar secrets. */
  public Configuration(ConfigDefinition definition, Map<String, ?> values) {
    this(definition, values, name -> null);
  }

  /**
   * Parses a configuration.
   *
   * @param values the user's values; nested maps are flattened with dots, except that of a
   *     structured option, and null and empty values are treated as unset
   * @param secretLookup returns the secret for an option's name, which takes precedence over {@code
   *     values}
   */
  public Configuration(
      ConfigDefinition definition,
      Map<String, ?> values,
      Function<String, @Nullable String> secretLookup) {
    this.definition = definition;
    Map<String, String> flattenedValues = new TreeMap<>();
    Map<String, ?> plainValues = new LinkedHashMap<>(values);
    for (ConfigOption<?> option : definition.getOptions()) {
      if (option.isStructured()) {
        addStructuredValue(option, plainValues.remove(option.getName()));
      }
    }
    ConfigFlattener.forEachEntry(
        plainValues,
        (name, text) -> {
          if (flattenedValues.put(name, text == null ? "" : text) != null) {
            addError(name + " is given twice. Keep one.");
          }
        });
    for (ConfigOption<?> option : definition.getOptions()) {
      String secret = option.isSecret() ? secretLookup.apply(option.getName()) : null;
      if (secret != null) {
        flattenedValues.put(option.getName(), secret);
      } else if (option.isRequired()
          && flattenedValues.getOrDefault(option.getName(), "").isEmpty()) {
        addError(option.getName() + " is required. " + option.getDescription());
      }
    }
    flattenedValues.forEach(this::addValue);
  }

  /** Returns the value of {@code option}, which must be required or have a default. */
  public <T> T get(ConfigOption<T> option) {
    Optional<T> value = getOptional(option);
    if (value.isEmpty()) {
      throwIfInvalid();
    }
    return value.orElseThrow(() -> new IllegalStateException(option.getName() + " has no default"));
  }

  /** Returns the value that was set for {@code option}, or else its default, if it has one. */
  public <T> Optional<T> getOptional(ConfigOption<T> option) {
    if (option.isStructured()) {
      return Optional.ofNullable(structuredValues.get(option.getName()))
          .map(option::parseStructure);
    }
    String text = explicitValues.get(option.getName());
    return Optional.ofNullable(text != null ? text : option.getDefaultText()).map(option::parse);
  }

  /**
   * Returns whether {@code text} is a reference to a secret in a file or an environment variable.
   */
  public static boolean isSecretReference(String text) {
    return SECRET_REFERENCE.matcher(text).matches();
  }

  public boolean isSet(ConfigOption<?> option) {
    return explicitValues.containsKey(option.getName())
        || structuredValues.containsKey(option.getName());
  }

  /** Returns all values that were set for a {@code prefix.*} option, keyed by their full names. */
  public Map<String, String> getMatchingValues(ConfigOption<String> wildcardOption) {
    Map<String, String> matchingValues = new TreeMap<>(explicitValues);
    matchingValues.keySet().removeIf(name -> !wildcardOption.matchesName(name));
    return matchingValues;
  }

  /** Records a validation error. {@code message} should name the options and state the fix. */
  public void addError(String message) {
    errors.add(message);
  }

  public void throwIfInvalid() {
    if (!errors.isEmpty()) {
      throw new InvalidConfigurationException(definition.getComponentName(), errors);
    }
  }

  /** Returns one log line for each obsolete option that was set. */
  public List<String> getWarnings() {
    return List.copyOf(warnings);
  }

  private void addStructuredValue(ConfigOption<?> option, @Nullable Object value) {
    if (value == null || value.equals("")) {
      return;
    }
    try {
      option.parseStructure(value);
      structuredValues.put(option.getName(), value);
    } catch (IllegalArgumentException e) {
      addError(String.valueOf(e.getMessage()));
    }
  }

  private void addValue(String name, String text) {
    ConfigOption<?> option = definition.findOption(name).orElse(null);
    if (option == null) {
      addError(
          name + " is not a known setting. Did you mean " + definition.findClosestName(name) + "?");
    } else if (option.isObsolete()) {
      warnings.add(name + " has no effect. " + option.getDescription());
    } else if (!text.isEmpty()) {
      try {
        String value = option.isSecret() ? resolveSecret(name, text) : text;
        option.parse(value);
        explicitValues.put(name, value);
      } catch (IllegalArgumentException e) {
        addError(String.valueOf(e.getMessage()));
      }
    }
  }

  /**
   * Returns the secret that {@code text} refers to, or {@code text} if it is not a reference.
   *
   * @throws IllegalArgumentException with a message that starts with {@code name}
   */
  public static String resolveSecret(String name, String text) {
    Matcher reference = SECRET_REFERENCE.matcher(text);
    if (!reference.matches()) {
      return text;
    }
    String location = reference.group(2);
    if (reference.group(1).equals("env")) {
      String value = System.getenv(location);
      if (value == null) {
        throw new IllegalArgumentException(name + " names the unset variable " + location + ".");
      }
      return value;
    }
    return readSecretFile(name, location);
  }

  /**
   * Returns the secret in the file at {@code location}.
   *
   * @throws IllegalArgumentException with a message that starts with {@code name}
   */
  public static String readSecretFile(String name, String location) {
    try {
      // Editors add a byte order mark and a final line break; neither is part of the secret.
      return Files.readString(Path.of(location)).replaceAll("^\\uFEFF|[\\r\\n]+\\z", "");
    } catch (IOException e) {
      throw new IllegalArgumentException(
          name + " names the file " + location + ", which cannot be read as UTF-8 text: " + e, e);
    }
  }
}
