package io.wakeline.topic;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds and parses topic names. The names of a table's log and data topics consist of a prefix and
 * {@code <keyspace>.<table>}. The names of its other topics derive from the data topic's, so any
 * client that has the data topic can find them.
 */
public final class TopicNames {
  public static final String NAMESPACE = "public/astracdc";
  public static final String LOG_PREFIX = "persistent://" + NAMESPACE + "/log-";
  public static final String DATA_PREFIX = "persistent://" + NAMESPACE + "/data-";

  /**
   * The subscription that an agent creates so that Pulsar retains frames until an engine has
   * subscribed. The engine then deletes it. On checkpoint and dead-letter topics the subscription
   * is permanent, and retains their messages.
   */
  public static final String RETENTION_SUBSCRIPTION = "wakeline-hold";

  /** The subscription of Pulsar's compactor. */
  public static final String COMPACTION_SUBSCRIPTION = "__compaction";

  /**
   * The maximum size of a message chunk. A bookie may reject a chunk of the broker's maximum
   * message size, and the send then gets no response.
   */
  public static final int CHUNK_BYTES = 1 << 20;

  /** The row function's subscription on a data topic. */
  public static final String ROW_SUBSCRIPTION = "wakeline-rows";

  /** The size of a row topic partition's new messages at which the broker compacts it. */
  public static final long ROW_COMPACTION_THRESHOLD_BYTES = 100L << 20;

  private static final String CHECKPOINT_PREFIX = "checkpoint-";
  private static final String DEFINITION_PREFIX = "definition-";
  private static final Pattern PARTITION_SUFFIX = Pattern.compile("-partition-(\\d{1,9})$");

  private TopicNames() {}

  /** Expands a short topic name or prefix to its fully qualified form, as Pulsar does. */
  public static String toQualifiedName(String name) {
    if (name.contains("://")) {
      return name;
    }
    return "persistent://" + (name.contains("/") ? name : "public/default/" + name);
  }

  /** Returns the qualified name of {@code topic} without its partition suffix, if it has one. */
  public static String getBaseTopic(String topic) {
    return PARTITION_SUFFIX.matcher(toQualifiedName(topic)).replaceFirst("");
  }

  /** Returns the partition index of {@code topic}, or 0 for a non-partitioned topic. */
  public static int getPartitionIndex(String topic) {
    Matcher matcher = PARTITION_SUFFIX.matcher(topic);
    return matcher.find() ? Integer.parseInt(matcher.group(1)) : 0;
  }

  /**
   * Returns the name of {@code topic} without its domain, tenant, namespace and partition suffix.
   */
  public static String getLocalName(String topic) {
    String baseTopic = getBaseTopic(topic);
    return baseTopic.substring(baseTopic.lastIndexOf('/') + 1);
  }

  /**
   * Returns the topic that stores the engine's checkpoint for one partition of {@code dataTopic}.
   */
  public static String getCheckpointTopic(String dataTopic, int topicPartition) {
    return getSiblingTopic(dataTopic, CHECKPOINT_PREFIX) + "-p" + topicPartition;
  }

  /**
   * Returns the data topic of a checkpoint topic. This is the inverse of {@link
   * #getCheckpointTopic}.
   */
  public static String getDataTopicOfCheckpoint(String topic) {
    return getNamespacePrefix(topic)
        + getLocalName(topic).replaceAll("^" + CHECKPOINT_PREFIX + "|-p\\d+$", "");
  }

  /**
   * Returns a pattern for all checkpoint topics in the namespace of {@code topic}, which may be a
   * name, a prefix or a pattern.
   */
  public static Pattern getCheckpointTopicPattern(String topic) {
    return Pattern.compile(getNamespacePrefix(topic) + CHECKPOINT_PREFIX + ".*");
  }

  /**
   * Returns the topic that stores the pending expiries of {@code topicPartition} as delayed frames.
   */
  public static String getExpiryTopic(String dataTopic, int topicPartition) {
    return getSiblingTopic(dataTopic, "expiry-") + "-p" + topicPartition;
  }

  /** Returns the topic that stores the table definition of {@code dataTopic}. */
  public static String getDefinitionTopic(String dataTopic) {
    return getSiblingTopic(dataTopic, DEFINITION_PREFIX);
  }

  /**
   * Returns a pattern for all definition topics in the namespace of {@code topic}, which may be a
   * name, a prefix or a pattern.
   */
  public static Pattern getDefinitionTopicPattern(String topic) {
    return Pattern.compile(getNamespacePrefix(topic) + DEFINITION_PREFIX + ".*");
  }

  /** Returns the topic that stores a second copy of the column filters in a table's checkpoint. */
  public static String getColumnFilterTopic(String dataTopic) {
    return getSiblingTopic(dataTopic, "column-filters-");
  }

  /** Returns the topic that stores the results of a table's continuous validation. */
  public static String getValidationTopic(String dataTopic) {
    return getSiblingTopic(dataTopic, "validation-");
  }

  /**
   * Returns the topic on which each console that validates tables in the namespace of {@code
   * dataTopic} has a producer.
   */
  public static String getValidatorTopic(String dataTopic) {
    return getNamespacePrefix(dataTopic) + "wakeline-validators";
  }

  /** Returns the topic that stores the dead letters of the engine and the sink. */
  public static String getDeadLetterTopic(String dataTopic) {
    return getSiblingTopic(dataTopic, "dead-letter-");
  }

  /**
   * Returns the topic of the change stream: {@code dataTopic} with {@code changes-} instead of
   * {@code data-}.
   */
  public static String getChangeTopic(String dataTopic) {
    return replaceDataPrefix(dataTopic, "changes-");
  }

  /** Returns the row topic: {@code dataTopic} with {@code rows-} instead of {@code data-}. */
  public static String getRowTopic(String dataTopic) {
    return replaceDataPrefix(dataTopic, "rows-");
  }

  /** Returns the diff topic: {@code dataTopic} with {@code diff-} instead of {@code data-}. */
  public static String getDiffTopic(String dataTopic) {
    return replaceDataPrefix(dataTopic, "diff-");
  }

  /**
   * Returns the topic that stores the row function's checkpoint for one partition of {@code
   * dataTopic}.
   */
  public static String getRowCheckpointTopic(String dataTopic, int topicPartition) {
    return getSiblingTopic(dataTopic, "row-" + CHECKPOINT_PREFIX) + "-p" + topicPartition;
  }

  /**
   * Returns the empty input topic that assigns the namespace of {@code topic} to the row function.
   */
  public static String getRowFunctionInput(String topic) {
    return getNamespacePrefix(topic) + ROW_SUBSCRIPTION;
  }

  private static String replaceDataPrefix(String dataTopic, String prefix) {
    return getNamespacePrefix(dataTopic)
        + prefix
        + getLocalName(dataTopic).replaceFirst("^data-", "");
  }

  private static String getSiblingTopic(String topic, String prefix) {
    return getNamespacePrefix(topic) + prefix + getLocalName(topic);
  }

  private static String getNamespacePrefix(String topic) {
    String name = toQualifiedName(topic);
    return name.substring(0, name.lastIndexOf('/') + 1);
  }
}
