package io.wakeline.local;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/**
 * The immutable configuration of a source, function or sink, in the form that {@code pulsar-admin}
 * reads from a config file.
 */
public final class ConnectorSpec {
  /** The three component types that a functions worker runs. */
  public enum ConnectorKind {
    SOURCE("archive", "configs"),
    FUNCTION("jar", "userConfig"),
    SINK("archive", "configs");

    private final String archiveField;
    private final String settingsField;

    ConnectorKind(String archiveField, String settingsField) {
      this.archiveField = archiveField;
      this.settingsField = settingsField;
    }

    /** Returns the name that file names, URLs and commands use. */
    public String getLowerCaseName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final ConnectorKind kind;
  private final Path archive;
  private final ObjectNode config;

  private ConnectorSpec(ConnectorKind kind, Path archive, ObjectNode config) {
    this.kind = kind;
    this.archive = archive.toAbsolutePath().normalize();
    this.config = config;
  }

  /**
   * Reads {@code deploy/pulsar/<kind>.yaml} under {@code rootDirectory}, which is a checkout or an
   * unpacked release.
   */
  public static ConnectorSpec loadShipped(Path rootDirectory, ConnectorKind kind) {
    return loadFile(rootDirectory, kind, kind.getLowerCaseName());
  }

  /** Reads {@code deploy/pulsar/row-function.yaml} under {@code rootDirectory}. */
  public static ConnectorSpec loadRowFunction(Path rootDirectory) {
    return loadFile(rootDirectory, ConnectorKind.FUNCTION, "row-function");
  }

  private static ConnectorSpec loadFile(Path rootDirectory, ConnectorKind kind, String baseName) {
    Path file = rootDirectory.resolve("deploy/pulsar/" + baseName + ".yaml");
    try {
      ObjectNode config = YamlFiles.readFile(file);
      return new ConnectorSpec(
          kind, rootDirectory.resolve(config.remove(kind.archiveField).asText()), config);
    } catch (IOException e) {
      throw new LocalClusterException("Cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  /** Creates a spec for any {@code archive}, with only the name set. */
  public static ConnectorSpec of(ConnectorKind kind, String name, Path archive) {
    return new ConnectorSpec(kind, archive, JsonNodeFactory.instance.objectNode()).withName(name);
  }

  /** Reads a config file whose archive is a {@code builtin://} name that the worker resolves. */
  public static ConnectorSpec loadBuiltIn(Path file, ConnectorKind kind) throws IOException {
    return new ConnectorSpec(kind, file, YamlFiles.readFile(file));
  }

  public ConnectorSpec withArchive(Path otherArchive) {
    return new ConnectorSpec(kind, otherArchive, config);
  }

  public ConnectorSpec withName(String name) {
    return withField("name", name);
  }

  /** Returns a copy with one of Pulsar's own fields set, such as {@code parallelism}. */
  public ConnectorSpec withField(String field, Object value) {
    return new ConnectorSpec(kind, archive, config.deepCopy().putPOJO(field, value));
  }

  public ConnectorSpec withoutField(String field) {
    return new ConnectorSpec(kind, archive, config.deepCopy().without(field));
  }

  /** Returns a copy in which {@code settings} extend or override the connector's own settings. */
  public ConnectorSpec withSettings(Map<String, ?> settings) {
    ObjectNode copy = config.deepCopy();
    settings.forEach(copy.withObjectProperty(kind.settingsField)::putPOJO);
    return new ConnectorSpec(kind, archive, copy);
  }

  public ConnectorSpec withoutSetting(String name) {
    ObjectNode copy = config.deepCopy();
    copy.withObjectProperty(kind.settingsField).remove(name);
    return new ConnectorSpec(kind, archive, copy);
  }

  public ConnectorKind getKind() {
    return kind;
  }

  public Path getArchive() {
    return archive;
  }

  public String getName() {
    return getTextField("name", "");
  }

  /** Returns {@code tenant/namespace/name}. */
  public String getQualifiedName() {
    return getTextField("tenant", "public")
        + "/"
        + getTextField("namespace", "default")
        + "/"
        + getName();
  }

  boolean isBuiltIn() {
    return config.has(kind.archiveField);
  }

  String toJson() {
    // pulsar-admin infers a function's runtime from its jar, so the config file does not set it.
    return (kind == ConnectorKind.FUNCTION ? config.deepCopy().put("runtime", "JAVA") : config)
        .toString();
  }

  private String getTextField(String field, String defaultValue) {
    return config.path(field).asText(defaultValue);
  }

  @Override
  public String toString() {
    return kind.getLowerCaseName() + " " + getQualifiedName();
  }
}
