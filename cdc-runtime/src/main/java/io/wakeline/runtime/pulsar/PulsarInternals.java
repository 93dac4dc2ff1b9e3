package io.wakeline.runtime.pulsar;

import io.wakeline.version.ServerProduct;
import io.wakeline.version.ServerVersion;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accesses the members of Pulsar's client and runtime that have no public API. No other class uses
 * reflection on Pulsar.
 *
 * <p>A connector resolves every member that it needs when it starts. An unsupported Pulsar release
 * is therefore rejected at startup, and not during the incident that first needs the member. Only
 * the statistics hook is optional.
 */
public final class PulsarInternals {
  private static final Logger LOG = LoggerFactory.getLogger(PulsarInternals.class);
  private static final String FETCH_CURSOR_METHOD = "internalGetLastMessageIdAsync";
  private static final String LAST_MESSAGE_FIELD = "lastMessageId";
  private static final String MARK_DELETE_FIELD = "markDeletePosition";
  private static final String RESIZE_QUEUE_METHOD = "setCurrentReceiverQueueSize";
  private static final String CHILD_CONSUMERS_METHOD = "getConsumers";
  private static final String SCHEMA_CACHE_METHOD = "getSchemaProviderLoadingCache";
  private static final String LIST_TOPICS_METHOD = "getTopicsUnderNamespace";

  private PulsarInternals() {}

  private interface ReflectiveCall<T extends @Nullable Object> {
    T call() throws ReflectiveOperationException;
  }

  /**
   * Resolves the members that the methods of this class use on {@code client} and its consumers.
   *
   * @throws IllegalStateException if a member is missing
   */
  public static void resolveClientMembers(PulsarClient client) {
    callRequired(
        () -> {
          Class<?> consumerClass = loadClientClass(client, "ConsumerImpl");
          getMethod(consumerClass, FETCH_CURSOR_METHOD);
          getMethod(consumerClass, RESIZE_QUEUE_METHOD, int.class);
          Class<?> responseClass = loadClientClass(client, "ConsumerImpl$GetLastMessageIdResponse");
          getField(responseClass, LAST_MESSAGE_FIELD);
          getField(responseClass, MARK_DELETE_FIELD);
          loadClientClass(client, "MultiTopicsConsumerImpl").getMethod(CHILD_CONSUMERS_METHOD);
          return getInvalidateMethod(client.getClass().getMethod(SCHEMA_CACHE_METHOD));
        });
  }

  /** Returns the release of the connector runtime that has created {@code client}. */
  public static ServerVersion getRuntimeVersion(PulsarClient client) {
    Object version =
        callRequired(
            () ->
                Class.forName(
                        "org.apache.pulsar.PulsarVersion", true, client.getClass().getClassLoader())
                    .getMethod("getVersion")
                    .invoke(null));
    return new ServerVersion(ServerProduct.PULSAR, String.valueOf(version));
  }

  /**
   * Fetches the names of the persistent topics in {@code namespace}. Only releases before 3.3.1
   * need this, so its members are not resolved at startup: later releases may change them.
   */
  static CompletableFuture<List<String>> fetchTopicNames(PulsarClient client, String namespace) {
    CompletableFuture<?> future =
        callRequired(
            () -> {
              Object lookup = client.getClass().getMethod("getLookup").invoke(client);
              Method method =
                  Arrays.stream(lookup.getClass().getMethods())
                      .filter(candidate -> candidate.getName().equals(LIST_TOPICS_METHOD))
                      .filter(candidate -> candidate.getParameterCount() == 4)
                      .findFirst()
                      .orElseThrow(() -> new NoSuchMethodException(LIST_TOPICS_METHOD));
              Class<?>[] types = method.getParameterTypes();
              Object namespaceName =
                  types[0].getMethod("get", String.class).invoke(null, namespace);
              Object mode = types[1].getField("PERSISTENT").get(null);
              return (CompletableFuture<?>) method.invoke(lookup, namespaceName, mode, null, null);
            });
    return future.thenApply(
        result ->
            callRequired(() -> (List<?>) result.getClass().getMethod("getTopics").invoke(result))
                .stream()
                .map(String.class::cast)
                .toList());
  }

  /** Fetches the cursor of a consumer of one topic partition, with a blocking request. */
  static SubscriptionCursor fetchCursor(Consumer<?> consumer) {
    return callRequired(
        () -> {
          Object future = getMethod(consumer.getClass(), FETCH_CURSOR_METHOD).invoke(consumer);
          Object response = ((CompletableFuture<?>) future).join();
          return new SubscriptionCursor(
              (MessageId) getField(response.getClass(), LAST_MESSAGE_FIELD).get(response),
              (MessageId) getField(response.getClass(), MARK_DELETE_FIELD).get(response));
        });
  }

  /** Returns a function that sets the size of the receiver queue of {@code consumer}. */
  public static IntConsumer createQueueResizer(Consumer<?> consumer) {
    Method method =
        callRequired(() -> getMethod(consumer.getClass(), RESIZE_QUEUE_METHOD, int.class));
    return entryCount -> callRequired(() -> method.invoke(consumer, entryCount));
  }

  /** Removes the schemas of {@code topic} from the cache of {@code client}. */
  public static void invalidateSchemaCache(PulsarClient client, String topic) {
    callRequired(
        () -> {
          Method cacheGetter = client.getClass().getMethod(SCHEMA_CACHE_METHOD);
          return getInvalidateMethod(cacheGetter).invoke(cacheGetter.invoke(client), topic);
        });
  }

  /**
   * Returns a supplier of the consumers that Pulsar's runtime has opened for a sink. Its list is
   * empty until the runtime has subscribed, which it does after it has opened the sink.
   */
  public static Supplier<List<Consumer<?>>> createInputConsumerSupplier(Object sinkContext) {
    Field field = callRequired(() -> getField(sinkContext.getClass(), "inputConsumers"));
    return () -> callRequired(() -> toConsumerList(field.get(sinkContext)));
  }

  /**
   * Returns the per-topic consumers of a pattern or partitioned-topic consumer, or an empty result
   * if {@code consumer} consumes a single topic.
   */
  public static Optional<List<Consumer<?>>> findChildConsumers(Consumer<?> consumer) {
    Method method;
    try {
      method = consumer.getClass().getMethod(CHILD_CONSUMERS_METHOD);
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    }
    return Optional.of(callRequired(() -> toConsumerList(method.invoke(consumer))));
  }

  /**
   * Returns a function that adds a record count to the received and written counters that {@code
   * pulsar-admin} shows for a source or a sink. If the statistics hook of {@code runtimeContext} is
   * missing or fails, a warning is logged once and the function does nothing.
   */
  public static LongConsumer createRecordCounter(Object runtimeContext) {
    AtomicBoolean disabled = new AtomicBoolean();
    try {
      Object statistics = getField(runtimeContext.getClass(), "statsManager").get(runtimeContext);
      Method countReceived = statistics.getClass().getMethod("incrTotalReceived");
      Method countWritten = statistics.getClass().getMethod("incrTotalProcessedSuccessfully");
      Method setLastInvocation = statistics.getClass().getMethod("setLastInvocation", long.class);
      return recordCount -> {
        if (recordCount == 0 || disabled.get()) {
          return;
        }
        try {
          for (long i = 0; i < recordCount; i++) {
            countReceived.invoke(statistics);
            countWritten.invoke(statistics);
          }
          setLastInvocation.invoke(statistics, System.currentTimeMillis());
        } catch (ReflectiveOperationException e) {
          disableStatistics(disabled, e);
        }
      };
    } catch (ReflectiveOperationException | RuntimeException e) {
      disableStatistics(disabled, e);
      return recordCount -> {};
    }
  }

  private static void disableStatistics(AtomicBoolean disabled, Exception cause) {
    if (!disabled.getAndSet(true)) {
      LOG.warn(
          "pulsar-admin will show no record counts for this connector, because the statistics hook"
              + " of this Pulsar release cannot be used: {}",
          cause.toString());
    }
  }

  private static Class<?> loadClientClass(PulsarClient client, String simpleName)
      throws ClassNotFoundException {
    Class<?> clientClass = client.getClass();
    return Class.forName(
        clientClass.getPackageName() + "." + simpleName, false, clientClass.getClassLoader());
  }

  private static Method getInvalidateMethod(Method cacheGetter) throws NoSuchMethodException {
    return cacheGetter.getReturnType().getMethod("invalidate", Object.class);
  }

  private static Field getField(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Method getMethod(Class<?> type, String name, Class<?>... parameterTypes)
      throws NoSuchMethodException {
    Method method = type.getDeclaredMethod(name, parameterTypes);
    method.setAccessible(true);
    return method;
  }

  private static List<Consumer<?>> toConsumerList(@Nullable Object consumers) {
    return consumers == null
        ? List.of()
        : ((Collection<?>) consumers).stream().<Consumer<?>>map(Consumer.class::cast).toList();
  }

  private static <T extends @Nullable Object> T callRequired(ReflectiveCall<T> call) {
    try {
      return call.call();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This release of Pulsar's connector runtime is not supported (%s). Use %s."
              .formatted(e, ServerProduct.PULSAR.describeSupportedReleases()),
          e);
    }
  }
}
