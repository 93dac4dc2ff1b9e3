package io.wakeline.environment;

import io.wakeline.local.CassandraNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Accesses the MBeans of a local Cassandra node. Each operation opens its own connection. */
public record NodeJmxClient(CassandraNode node) {
  /** The subset of Cassandra's {@code StorageServiceMBean} that the tests use. */
  public interface StorageServiceBean {
    int repairAsync(String keyspace, Map<String, String> options);

    List<String> getLiveNodes();

    String getReleaseVersion();

    void drain();

    void decommission(boolean force);

    void forceKeyspaceFlush(String keyspace, String[] tables);

    void takeTableSnapshot(String keyspace, String table, String tag);

    void bulkLoad(String directory);
  }

  /** An operation on an open JMX connection. */
  public interface JmxOperation<T> {
    T apply(MBeanServerConnection mbeanServer) throws IOException, JMException;
  }

  public void flushKeyspace(String keyspace) {
    runOnStorageService(service -> service.forceKeyspaceFlush(keyspace, new String[0]));
  }

  public void runOnStorageService(Consumer<StorageServiceBean> operation) {
    executeOperation(
        mbeanServer -> {
          operation.accept(getStorageService(mbeanServer));
          return true;
        });
  }

  /** Does what {@code nodetool drain} does. */
  public void drainNode() {
    runOnStorageService(StorageServiceBean::drain);
  }

  public static StorageServiceBean getStorageService(MBeanServerConnection mbeanServer)
      throws JMException {
    return JMX.newMBeanProxy(
        mbeanServer,
        new ObjectName("org.apache.cassandra.db:type=StorageService"),
        StorageServiceBean.class);
  }

  @SuppressWarnings("BanJNDI") // The address belongs to a node that this process started.
  public <T> T executeOperation(JmxOperation<T> operation) {
    String url =
        "service:jmx:rmi:///jndi/rmi://127.0.0.1:" + node.getJmxAddress().getPort() + "/jmxrmi";
    try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(url))) {
      return operation.apply(connector.getMBeanServerConnection());
    } catch (IOException | JMException e) {
      throw new IllegalStateException("A JMX operation on " + node.getName() + " failed", e);
    }
  }
}
