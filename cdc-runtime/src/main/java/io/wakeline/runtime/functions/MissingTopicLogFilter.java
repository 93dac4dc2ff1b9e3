package io.wakeline.runtime.functions;

import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.RegexFilter;

/**
 * Suppresses the warning that Pulsar's client logs for each lookup of a table's optional topics
 * that do not exist, and of a new table's data topic. The client has no other way to test for a
 * topic without creating it. A lookup that fails for another reason also throws, and the connector
 * logs that.
 */
final class MissingTopicLogFilter {
  static final String LOGGER_NAME = "org.apache.pulsar.client.impl.BinaryProtoLookupService";

  /** Pulsar 5 logs the topic as an attribute, and not in the message. */
  private static final String MESSAGE_PATTERN =
      "(?s)\\[persistent://[^]]*/(definition|column-filters|expiry|changes|checkpoint|data)-[^]/]*]"
          + " failed to get Partitioned metadata .*|failed to get Partitioned metadata";

  private MissingTopicLogFilter() {}

  /**
   * Adds the filter to {@code loggerContext} once. In the thread runtime that context outlives the
   * connector, so the filter is an instance of Log4j's own class, which retains no NAR.
   */
  static void install(LoggerContext loggerContext) {
    Configuration configuration = loggerContext.getConfiguration();
    // Unlike Logger.addFilter, this keeps the root's appenders, and leaves an operator's own entry
    // alone.
    LoggerConfig loggerConfig = new LoggerConfig(LOGGER_NAME, null, true);
    try {
      loggerConfig.addFilter(
          RegexFilter.createFilter(
              MESSAGE_PATTERN, null, false, Filter.Result.DENY, Filter.Result.NEUTRAL));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Log4j cannot create the filter " + MESSAGE_PATTERN, e);
    }
    configuration.addLogger(LOGGER_NAME, loggerConfig);
    loggerContext.updateLoggers();
  }
}
