package io.wakeline.admin.client;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.sink.elasticsearch.admin.SearchAdmin;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.spi.AmbiguousIndexException;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.MissingCredentialsException;
import io.wakeline.sink.spi.SinkCheckpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Accesses Elasticsearch through the sink's client, with the settings of one sink. */
public final class SearchGateway implements AutoCloseable {
  /** An operation that uses the sink's client. */
  public interface ClientOperation<T> {
    T execute(SearchAdmin searchAdmin) throws IOException, InterruptedException;
  }

  private final SinkSettings settings;
  private final SearchAdmin searchAdmin;

  SearchGateway(SinkSettings settings) {
    this(settings, new SearchAdmin(settings));
  }

  private SearchGateway(SinkSettings settings, SearchAdmin searchAdmin) {
    this.settings = settings;
    this.searchAdmin = searchAdmin;
  }

  /**
   * Returns a view of the checkpoints and indexes of {@code generation}, which shares this client's
   * connections.
   */
  SearchGateway forGeneration(AssignedGeneration generation) {
    return new SearchGateway(settings, searchAdmin.forGeneration(generation));
  }

  public SinkSettings getSettings() {
    return settings;
  }

  public Optional<SinkCheckpoint> readSinkCheckpoint(String dataTopic, int topicPartition) {
    return callWithClient(client -> client.findCheckpoint(dataTopic, topicPartition));
  }

  /**
   * Throws unless the cluster responds and accepts the credentials. The request needs only a sink's
   * privileges.
   */
  public boolean ping() {
    return readSinkCheckpoint("", 0).isEmpty();
  }

  /** Returns the index of {@code table}, if it exists. */
  public Optional<TableIndex> findIndex(CassandraTableName table) {

    return callWithClient(client -> client.findIndex(table.toSinkName()));
  }

  /**
   * Returns the message of {@code failure} if its cause is an alias of several indices, or throws
   * it.
   */
  public static String requireAmbiguousIndex(AdminException failure) {
    if (failure.getCause() instanceof AmbiguousIndexException) {
      return String.valueOf(failure.getMessage());
    }
    throw failure;
  }

  public <T> T callWithClient(ClientOperation<T> operation) {
    try {
      return operation.execute(searchAdmin);

    } catch (AmbiguousIndexException e) {
      throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
    } catch (RuntimeException e) {
      throw translateErrorResponse(e).orElseThrow(() -> e);
    } catch (IOException e) {
      if (e.getCause() instanceof MissingCredentialsException cause) {
        throw new AdminException(ErrorKind.UNREACHABLE, String.valueOf(cause.getMessage()), e);
      }
      throw translateErrorResponse(e)
          .orElseGet(
              () ->
                  new AdminException(
                      ErrorKind.UNREACHABLE,
                      "Elasticsearch cannot be reached at %s: %s. Start it, or set sink.elasticSearchUrl."
                          .formatted(getUrl(), AdminException.getRootMessage(e)),
                      e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AdminException(ErrorKind.FAILED, "Interrupted.", e);
    }
  }

  public String getUrl() {
    return settings.connection().urls().get(0).toString().replaceFirst("/$", "");
  }

  @Override
  public void close() {
    try {
      searchAdmin.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<AdminException> translateErrorResponse(Exception e) {
    return SearchAdmin.getHttpStatus(e).stream()
        .mapToObj(status -> createResponseException(status, e))
        .findFirst();
  }

  private AdminException createResponseException(int status, Exception e) {
    boolean isAuthError = status == 401 || status == 403;
    return new AdminException(
        isAuthError || status == 429 || status >= 500 ? ErrorKind.UNREACHABLE : ErrorKind.FAILED,
        "Elasticsearch at %s returned HTTP %d: %s%s"
            .formatted(
                getUrl(),
                status,
                e.getMessage(),
                isAuthError ? " Check the sink's login and its role." : ""),
        e);
  }
}
