package io.wakeline.runtime.functions;

import io.wakeline.runtime.ConnectorContext;
import io.wakeline.runtime.pulsar.PulsarInternals;
import java.util.function.LongConsumer;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.functions.api.BaseContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Implements {@link ConnectorContext} with the context of a Pulsar function, source or sink. */
public final class PulsarConnectorContext implements ConnectorContext {
  private static final Logger LOG = LoggerFactory.getLogger(PulsarConnectorContext.class);

  private final BaseContext context;
  private final String name;
  private final LongConsumer recordCounter;

  /** The runtime's thread, which opens the connector and then runs it. */
  private final Thread instanceThread = Thread.currentThread();

  private PulsarConnectorContext(BaseContext context, String name, LongConsumer recordCounter) {
    PulsarInternals.getRuntimeVersion(context.getPulsarClient()).requireSupported();
    PulsarInternals.resolveClientMembers(context.getPulsarClient());
    // In Pulsar 3.0, the client's class loader has a logger context of its own.
    MissingTopicLogFilter.install(
        LoggerContext.getContext(
            context.getPulsarClient().getClass().getClassLoader(), false, null));
    this.context = context;
    this.name = name;
    this.recordCounter = recordCounter;
  }

  /**
   * Returns the context of the function {@code name}, whose input messages Pulsar counts itself.
   *
   * @throws IllegalStateException if the Pulsar release is not supported
   */
  public static ConnectorContext createForFunction(BaseContext context, String name) {
    return new PulsarConnectorContext(context, name, recordCount -> {});
  }

  /**
   * Returns the context of the source or sink {@code name}. Its records bypass Pulsar's runtime,
   * which therefore does not count them.
   *
   * @throws IllegalStateException if the Pulsar release is not supported
   */
  public static ConnectorContext createForConnector(BaseContext context, String name) {
    return new PulsarConnectorContext(context, name, PulsarInternals.createRecordCounter(context));
  }

  @Override
  public String getQualifiedName() {
    return String.join("/", context.getTenant(), context.getNamespace(), name);
  }

  @Override
  public int getInstanceId() {
    return context.getInstanceId();
  }

  @Override
  public PulsarClient getPulsarClient() {
    return context.getPulsarClient();
  }

  @Override
  public ClientBuilder getPulsarClientBuilder() {
    return context.getPulsarClientBuilder();
  }

  @Override
  public void recordMetric(String metricName, double value) {
    context.recordMetric(metricName, value);
  }

  @Override
  public void countRecords(long recordCount) {
    recordCounter.accept(recordCount);
  }

  @Override
  public void reportFatalError(Throwable error) {
    try {
      context.fatal(error);
    } catch (NoSuchMethodError e) {
      // Pulsar 3.0 and 3.1 lack the method, which also ends the instance with an interrupt.
      LOG.error("The connector is stopping after a fatal error", error);
      instanceThread.interrupt();
    }
  }
}
