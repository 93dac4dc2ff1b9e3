package io.wakeline.admin.config;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.config.ConfigFlattener;
import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.InvalidDefinitionException;
import io.wakeline.runtime.definition.TableDefinitions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Reads the YAML configuration file: its settings as strings by dotted name, and its table
 * definitions.
 */
public final class ConfigFileReader {
  /** Each of the 10,000 possible entries of {@code tables} may refer to several anchors. */
  private static final int MAX_ALIAS_COUNT = 100_000;

  /** Bounds the expansion of aliases in the settings. */
  private static final int MAX_SETTING_NODE_COUNT = 2_000;

  record ConfigFile(Map<String, String> settings, DeclaredTables tables) {
    static final ConfigFile EMPTY = new ConfigFile(Map.of(), DeclaredTables.NONE);
  }

  private ConfigFileReader() {}

  /** Opens the content of a config file. */
  private interface ContentSource {
    InputStream open() throws IOException;
  }

  /** Parses {@code yaml} as a config file named {@code fileName} that has only {@code tables}. */
  public static DeclaredTables parseTables(String yaml, String fileName) {
    ConfigFile contents =
        readContent(
            Path.of(fileName),
            () -> new ByteArrayInputStream(yaml.getBytes(StandardCharsets.UTF_8)));
    if (!contents.settings().isEmpty()) {
      throw createUsageException(fileName + " may have no other section than tables.");
    }
    return contents.tables();
  }

  static ConfigFile readFile(Path file) {
    return readContent(file, () -> Files.newInputStream(file));
  }

  private static ConfigFile readContent(Path file, ContentSource source) {
    LoaderOptions options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    options.setMaxAliasesForCollections(MAX_ALIAS_COUNT);
    NodeConstructor constructor = new NodeConstructor(options);
    DumperOptions unused = new DumperOptions();
    Yaml yaml =
        new Yaml(constructor, new Representer(unused), unused, options, new StringScalarResolver());
    try (InputStream in = source.open()) {
      if (yaml.compose(new UnicodeReader(in)) instanceof MappingNode root) {
        DeclaredTables tables = extractTables(root, file);
        requireBoundedSize(root, file);
        if (constructor.constructValue(root) instanceof Map<?, ?> sections) {
          return new ConfigFile(flattenSettings(sections), tables);
        }
      }
      throw createUsageException(
          file
              + " holds no settings. They go under pulsar:, login:, source:, sink: and tables:, as in deploy/cdc.yaml.");
    } catch (InvalidDefinitionException e) {
      throw createUsageException(String.valueOf(e.getMessage()));
    } catch (NoSuchFileException e) {
      throw createUsageException("The configuration file " + file + " does not exist.");
    } catch (DuplicateKeyException e) {
      throw createUsageException(formatLocation(file, e) + e.getProblem() + ". Keep one.");
    } catch (MarkedYAMLException e) {
      // The parser's message is omitted because it quotes the line, which may contain a password.
      throw createUsageException(
          formatLocation(file, e)
              + "this is not valid YAML. Use plain spaces, not tabs or no-break spaces, and put quotes around a"
              + " value with special characters.");
    } catch (IOException | YAMLException e) {
      throw createUsageException(
          file + " cannot be read as UTF-8 text: " + AdminException.getRootMessage(e));
    }
  }

  /** Returns the non-null values of {@code nested} as strings, keyed by dotted name. */
  public static Map<String, String> flattenSettings(Map<?, ?> nested) {
    Map<String, String> flattened = new TreeMap<>();
    ConfigFlattener.forEachEntry(
        nested,
        (name, text) -> {
          if (text != null && flattened.put(name, text) != null) {
            throw createUsageException(name + " is given twice. Keep one.");
          }
        });
    return flattened;
  }

  /**
   * Parses {@code tables}, and leaves an empty value in its place, so that a duplicate key is still
   * detected.
   */
  private static DeclaredTables extractTables(MappingNode root, Path file) {
    List<NodeTuple> sections = root.getValue();
    for (int i = 0; i < sections.size(); i++) {
      NodeTuple section = sections.get(i);
      if (section.getKeyNode() instanceof ScalarNode key
          && key.getValue().equals(TableDefinitions.CONFIG_KEY)) {
        sections.set(
            i,
            new NodeTuple(
                key, new ScalarNode(Tag.NULL, "", null, null, DumperOptions.ScalarStyle.PLAIN)));
        List<DefinitionError> errors = new ArrayList<>();
        return new DeclaredTables(
            TableDefinitions.fromYaml(
                section.getValueNode(), String.valueOf(file.getFileName()), errors),
            errors);
      }
    }
    return DeclaredTables.NONE;
  }

  private static void requireBoundedSize(Node root, Path file) {
    Deque<Node> pendingNodes = new ArrayDeque<>(List.of(root));
    for (int nodeCount = 0; !pendingNodes.isEmpty(); nodeCount++) {
      if (nodeCount > MAX_SETTING_NODE_COUNT) {
        throw createUsageException(
            "%s has more than %d settings, with aliases expanded."
                .formatted(file, MAX_SETTING_NODE_COUNT));
      }
      Node node = pendingNodes.remove();
      if (node instanceof MappingNode mapping) {
        mapping
            .getValue()
            .forEach(
                entry -> pendingNodes.addAll(List.of(entry.getKeyNode(), entry.getValueNode())));
      } else if (node instanceof SequenceNode sequence) {
        pendingNodes.addAll(sequence.getValue());
      }
    }
  }

  private static String formatLocation(Path file, MarkedYAMLException e) {
    return file + ", line " + (e.getProblemMark().getLine() + 1) + ": ";
  }

  private static AdminException createUsageException(String message) {
    return new AdminException(ErrorKind.INVALID_INPUT, message);
  }

  /** Resolves scalars as strings, so that the password 0123 is not parsed as an octal number. */
  private static final class StringScalarResolver extends Resolver {
    @Override
    protected void addImplicitResolvers() {
      addImplicitResolver(Tag.MERGE, MERGE, "<");
      addImplicitResolver(Tag.NULL, NULL, "~nN\0");
      addImplicitResolver(Tag.NULL, EMPTY, null);
    }
  }

  /** Converts a composed node, which SnakeYAML otherwise does only while it parses. */
  private static final class NodeConstructor extends SafeConstructor {
    NodeConstructor(LoaderOptions options) {
      super(options);
    }

    Object constructValue(Node node) {
      return constructDocument(node);
    }
  }
}
