package io.wakeline.sink.elasticsearch.writer;

import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.InvalidDefinitionException;
import io.wakeline.sink.elasticsearch.config.DocumentOptions;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.elasticsearch.document.DocumentWriter;
import io.wakeline.sink.elasticsearch.document.IndexLayout;
import io.wakeline.sink.elasticsearch.index.BulkSender;
import io.wakeline.sink.elasticsearch.index.ElasticsearchCheckpointStore;
import io.wakeline.sink.elasticsearch.index.IndexProvisioner;
import io.wakeline.sink.elasticsearch.index.IndexSet;
import io.wakeline.sink.elasticsearch.index.SearchClient;
import io.wakeline.sink.elasticsearch.index.SearchVersionChecker;
import io.wakeline.sink.elasticsearch.shaping.DefinitionValidator;
import io.wakeline.sink.elasticsearch.shaping.ShapingCompiler;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.CommitRequest;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.MalformedEventException;
import io.wakeline.sink.spi.RowTransform;
import io.wakeline.sink.spi.SinkCheckpointStore;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.sink.spi.SinkTarget;
import io.wakeline.sink.spi.SinkWriter;
import io.wakeline.sink.spi.WriterAssignment;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An Elasticsearch or OpenSearch cluster as the target of a sink. */
public final class ElasticsearchTarget implements SinkTarget {
  private final SinkSettings settings;
  private final DocumentOptions options;
  private final SearchClient searchClient;
  private final SearchVersionChecker versionChecker;
  private final BulkSender bulkSender;

  /** Creates a target that calls {@code onRetry} before each retry of a bulk request. */
  public ElasticsearchTarget(SinkSettings settings, SearchClient searchClient, Runnable onRetry) {
    this.settings = settings;
    this.options = settings.documentOptions();
    this.searchClient = searchClient;
    this.versionChecker = new SearchVersionChecker(searchClient);
    this.bulkSender = new BulkSender(searchClient, settings, onRetry);
  }

  @Override
  public SinkCheckpointStore getCheckpointStore(int generationNumber) {
    return new ElasticsearchCheckpointStore(searchClient, settings, generationNumber);
  }

  @Override
  public SinkWriter openWriter(WriterAssignment assignment) throws IOException {
    versionChecker.requireSupportedVersion();
    IndexGeneration generation = assignment.generation().generation();
    List<DefinitionError> errors =
        DefinitionValidator.validateSinkSettings(
            generation.index(), generation.sourceLines(), settings);
    if (!errors.isEmpty()) {
      throw new InvalidDefinitionException(errors);
    }
    return new ElasticsearchWriter(settings, searchClient, bulkSender, assignment);
  }

  @Override
  public RowTransform compileTransform(DataTopicSchema schema, IndexGeneration generation) {
    return ShapingCompiler.compileTransform(schema, generation);
  }

  @Override
  public boolean hasIndex(SinkTableName table, AssignedGeneration generation) throws IOException {
    Optional<IndexSet> indexSet = IndexSet.of(searchClient, settings, table, generation);
    return indexSet.isPresent()
        ? indexSet.get().findManifest().isPresent()
        : new IndexProvisioner(searchClient, settings, generation).findIndex(table).isPresent();
  }

  @Override
  public Set<CommitRequest> executeCommits(List<CommitRequest> requests)
      throws IOException, InterruptedException {
    return new SharedCommitExecutor(searchClient).executeCommits(requests);
  }

  @Override
  public @Nullable String findDecodeError(SinkRecord event, boolean checksPayload) {
    if (!options.schemaEnabled() && !event.schema().json()) {
      // The error is in schemaEnable, not in the event, so the task must stop and report it.
      return null;
    }
    try {
      DocumentWriter writer = new DocumentWriter(event.schema(), options, IndexLayout.EMPTY);
      if (checksPayload) {
        checkConvertible(writer, event);
      }
      return null;
    } catch (MalformedEventException e) {
      return String.valueOf(e.getMessage());
    } catch (RuntimeException e) {
      return "The message's schema is not that of a table: " + e.getMessage();
    } catch (StackOverflowError e) {
      return "The message's schema is not that of a table: it contains itself.";
    }
  }

  private void checkConvertible(DocumentWriter writer, SinkRecord event) {
    byte[] value = event.schema().isDelete(event.value()) ? null : event.value();
    if (!options.isAppendOnly()) {
      writer.computeIdentity(event.key(), value, false);
    }
    if (value != null) {
      writer.toSourceJson(event.key(), value);
    }
  }
}
