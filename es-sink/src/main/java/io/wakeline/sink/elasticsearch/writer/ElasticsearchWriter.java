package io.wakeline.sink.elasticsearch.writer;

import io.wakeline.position.Sweep;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.elasticsearch.document.DocumentIdGenerator;
import io.wakeline.sink.elasticsearch.document.DocumentWriter;
import io.wakeline.sink.elasticsearch.index.BulkRequestBody;
import io.wakeline.sink.elasticsearch.index.BulkSender;
import io.wakeline.sink.elasticsearch.index.DocumentLocation;
import io.wakeline.sink.elasticsearch.index.IndexChunk;
import io.wakeline.sink.elasticsearch.index.IndexMetadata;
import io.wakeline.sink.elasticsearch.index.IndexProvisioner;
import io.wakeline.sink.elasticsearch.index.IndexSet;
import io.wakeline.sink.elasticsearch.index.ReaderSwitch;
import io.wakeline.sink.elasticsearch.index.ReplicaWatermarkTracker;
import io.wakeline.sink.elasticsearch.index.SearchClient;
import io.wakeline.sink.elasticsearch.index.SessionAliases;
import io.wakeline.sink.elasticsearch.index.SweepExecutor;
import io.wakeline.sink.elasticsearch.index.UnpositionedDocumentScanner;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.DeliverySettings;
import io.wakeline.sink.spi.DocumentSample;
import io.wakeline.sink.spi.PendingWrite;
import io.wakeline.sink.spi.SchemaApplier;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.sink.spi.SinkWriter;
import io.wakeline.sink.spi.WriteBatch;
import io.wakeline.sink.spi.WriterAssignment;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts the events of one topic partition to bulk actions on the indices of their table. */
final class ElasticsearchWriter implements SinkWriter {
  private final SinkSettings settings;
  private final SearchClient searchClient;
  private final SinkTableName table;
  private final AssignedGeneration generation;
  private final BulkSender bulkSender;
  private final SessionAliases sessionAliases;
  private final ReplicaWatermarkTracker replicaTracker;
  private final IndexResolver resolver;
  private final String topicPartition;
  private final Map<String, String> documentSettings;
  private boolean hasStaticRows;

  ElasticsearchWriter(
      SinkSettings settings,
      SearchClient searchClient,
      BulkSender bulkSender,
      WriterAssignment assignment)
      throws IOException {
    this.settings = settings;
    this.searchClient = searchClient;
    this.table = assignment.table();
    this.generation = assignment.generation();
    this.bulkSender = bulkSender;
    this.sessionAliases = new SessionAliases(searchClient, settings, assignment);
    this.replicaTracker = new ReplicaWatermarkTracker(searchClient);
    this.topicPartition = assignment.topicPartition();
    SinkCheckpoint checkpoint = assignment.storedCheckpoint();
    this.hasStaticRows = checkpoint != null && checkpoint.hasStaticRows();
    this.documentSettings =
        DocumentSettingsDescriber.describeSettings(settings, assignment.generation().generation());
    List<String> warnings =
        checkpoint == null || checkpoint.warnings() == null ? List.of() : checkpoint.warnings();
    Optional<IndexSet> indexSet = IndexSet.of(searchClient, settings, table, generation);
    this.resolver =
        indexSet.isPresent()
            ? new IndexSetResolver(indexSet.get(), settings.documentOptions(), assignment, warnings)
            : new SingleIndexResolver(
                new IndexProvisioner(searchClient, settings, generation),
                settings.documentOptions(),
                table,
                warnings);
  }

  @Override
  public SchemaApplier getSchemaApplier() {
    return resolver;
  }

  @Override
  public String getIndexName() {
    return resolver.getIndexName();
  }

  @Override
  public String getIndexId() {
    return resolver.getIndexId();
  }

  @Override
  public boolean isIndexCurrent() throws IOException {
    return resolver.isIndexCurrent();
  }

  @Override
  public Map<String, String> describeDocumentSettings() {
    return documentSettings;
  }

  @Override
  public boolean isPublished() throws IOException {
    return ReaderSwitch.of(searchClient, settings, table, generation).isComplete();
  }

  @Override
  public void publishIndex() throws IOException {
    ReaderSwitch.of(searchClient, settings, table, generation).switchIndices();
  }

  @Override
  public @Nullable String findUpgradeSnapshotReason() {
    return resolver.getIndices().stream().anyMatch(index -> index.layout().hasRenamedNestedField())
        ? "release 0.1.0 indexed a nested field under another name"
        : null;
  }

  @Override
  public boolean hasUnstoredFields() {
    return resolver.getIndices().stream()
        .anyMatch(index -> index.layout().mappings().capabilities().hasSearchFields());
  }

  @Override
  public boolean hasStaticRows() {
    return hasStaticRows;
  }

  @Override
  public WriteBatch createBatch(@Nullable WriteBatch reusableBatch) {
    return new BulkBatch(
        new BulkRequestBody(
            table,
            sessionAliases::reserveAlias,
            reusableBatch == null ? null : ((BulkBatch) reusableBatch).bulk));
  }

  @Override
  public long applySweeps(List<Sweep> sweeps) throws IOException, InterruptedException {
    // After a gap, an earlier session's delayed write may have an index that this session has not
    // written to.
    resolver.getIndices().forEach(sessionAliases::reserveAlias);
    sessionAliases.createPendingAliases();
    return new SweepExecutor(searchClient, bulkSender)
        .applySweeps(table, resolver.getIndices(), sweeps);
  }

  @Override
  public void refreshIndex() throws IOException {
    IndexChunk.refreshIndices(searchClient, resolver.getIndices(), IndexMetadata::alias);
  }

  @Override
  public long limitWatermark(long storedMillis, long appliedMillis) throws IOException {
    return replicaTracker.limitWatermark(resolver.getIndices(), storedMillis, appliedMillis);
  }

  /** An index set is excluded, because its check also reconciles its manifest. */
  @Override
  public boolean supportsSharedCommit() {
    return resolver instanceof SingleIndexResolver;
  }

  /** Returns the index of a writer that supports shared commits. */
  IndexMetadata getSingleIndex() {
    return resolver.getIndices().get(0);
  }

  @Override
  public DocumentSample sampleUnpositionedDocuments() throws IOException {
    return createUnpositionedScanner().sampleNewest();
  }

  @Override
  public long deleteUnpositionedDocuments(long maxVersion)
      throws IOException, InterruptedException {
    return createUnpositionedScanner().deleteUpToVersion(maxVersion, bulkSender);
  }

  private UnpositionedDocumentScanner createUnpositionedScanner() {
    return new UnpositionedDocumentScanner(searchClient, table, resolver.getIndices(), settings);
  }

  private final class BulkBatch implements WriteBatch {
    private final BulkRequestBody bulk;

    BulkBatch(BulkRequestBody bulk) {
      this.bulk = bulk;
    }

    @Override
    public void addRow(SinkRecord event, long version) throws IOException {
      byte[] value = event.value();
      if (value == null || event.schema().isDelete(value)) {
        addDeletedRow(event, version);
        return;
      }
      IndexResolver.Destination destination = resolver.openDestination(event);
      if (destination == null) {
        return;
      }
      DocumentLocation location = destination.location();
      DocumentWriter writer = destination.writer();
      if (settings.isAppendOnly()) {
        String documentId =
            DocumentIdGenerator.computeDigest(
                "SHA-256",
                topicPartition
                    + " "
                    + event.publishEpochMillis()
                    + " "
                    + event.ackHandle().getUniqueId());
        bulk.addIndexAction(location, documentId, version, null, writer, event.key(), value);
      } else {
        // Without versions, a static-only event implies nothing about the rows of its Cassandra
        // partition.
        boolean supersedesStaticRow =
            hasStaticRows
                && version > 0
                && settings.deleteAction() == DeliverySettings.DeleteAction.DELETE;
        DocumentWriter.DocumentIdentity identity =
            destination.idWriter().computeIdentity(event.key(), value, supersedesStaticRow);
        bulk.addIndexAction(
            location, identity.id(), version, event.getRowPosition(), writer, event.key(), value);
        hasStaticRows |= identity.isStaticRow();
        if (identity.staticRowId() != null) {
          addDelete(event, true, identity.staticRowId(), version);
        }
      }
    }

    private void addDeletedRow(SinkRecord event, long version) throws IOException {
      DocumentWriter writer = resolver.findIdWriter(event.schema());
      if (writer != null) {
        settings.requireDeletesAllowed();
        if (settings.mirrorsDeletes()) {
          addDelete(event, false, writer.computeIdentity(event.key(), null, false).id(), version);
        }
      }
    }

    private void addDelete(SinkRecord event, boolean staticRow, String id, long version) {
      DocumentLocation location = resolver.findLocation(event, staticRow);
      if (location != null) {
        bulk.addDeleteAction(location, id, version, event.getRowPosition());
      }
    }

    @Override
    public @Nullable String addOmittedRow(SinkRecord event, long version) {
      DocumentWriter writer = resolver.findIdWriter(event.schema());
      if (writer == null) {
        return null;
      }
      DocumentWriter.DocumentIdentity identity =
          writer.computeIdentity(event.key(), null, hasStaticRows && version > 0);
      addDelete(event, false, identity.id(), version);
      if (identity.staticRowId() != null) {
        addDelete(event, true, identity.staticRowId(), version);
      }
      return identity.id();
    }

    @Override
    public int getActionCount() {
      return bulk.size();
    }

    @Override
    public int getSizeInBytes() {
      return bulk.getSizeInBytes();
    }

    @Override
    public int countDeletes() {
      return bulk.countDeletes();
    }

    @Override
    public boolean sharesDocumentWith(WriteBatch other) {
      return bulk.sharesIdWith(((BulkBatch) other).bulk);
    }

    @Override
    public PendingWrite sendBatch() throws IOException {
      sessionAliases.createPendingAliases();
      return bulkSender.sendBulk(bulk);
    }
  }
}
