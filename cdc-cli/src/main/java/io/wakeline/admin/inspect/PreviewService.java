package io.wakeline.admin.inspect;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReader;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.cql.CqlColumn;
import io.wakeline.runtime.definition.FieldDefinition;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Describes a table, and shows what a draft of its definition makes of a real row. It changes
 * nothing.
 */
public final class PreviewService {
  private final CassandraGateway cassandra;
  private final TableRowReaderFactory rowReaders;
  private final SearchGatewayPool searchGateways;
  private final ColumnVisibilityResolver visibilityResolver;

  /**
   * A table's schema and definition.
   *
   * @param draft the stored definition, or else the one in the config file
   * @param revision the stored revision, or 0 if none is stored
   * @param declared whether the config file has an entry for the table
   * @param generation the live index generation, or null for {@code index: false}
   */
  public record TableDescription(
      List<ColumnDescription> columns,
      @JsonUnwrapped DefinitionDraft.DraftForms draft,
      long revision,
      boolean declared,
      @Nullable Integer generation,
      @Nullable Integer standbyGeneration) {}

  /**
   * The result of a draft for the table's first row.
   *
   * @param documentId null if the table is empty, or has {@code index: false}
   */
  public record DocumentPreview(
      @Nullable String documentId, List<String> notes, List<FieldComparison> fields) {}

  public PreviewService(
      CassandraGateway cassandra,
      TableRowReaderFactory rowReaders,
      SearchGatewayPool searchGateways,
      ColumnVisibilityResolver visibilityResolver) {
    this.cassandra = cassandra;
    this.rowReaders = rowReaders;
    this.searchGateways = searchGateways;
    this.visibilityResolver = visibilityResolver;
  }

  public TableDescription describeTable(TablePipeline pipeline) {
    StoredDefinition stored = pipeline.definition();

    return new TableDescription(
        ColumnDescription.listColumns(cassandra.loadTableSchema(pipeline.table()).table()),
        DefinitionDraft.fromJson(
                pipeline.table(), DefinitionDraft.toJson(selectDefinition(pipeline)))
            .getForms(),
        stored.revision(),
        visibilityResolver.findDeclaredDefinition(pipeline.table()).isPresent(),
        stored.live() == null ? null : stored.live().number(),
        stored.standby() == null ? null : stored.standby().number());
  }

  /**
   * Renders the table's first row under {@code draft}. A column that is hidden now is read as null
   * unless the draft hides it too, so that editing a draft reveals nothing.
   */
  public DocumentPreview previewDocument(TablePipeline current, DefinitionDraft draft) {
    TableDefinition definition = draft.getEntry().definition();
    TablePipeline target =
        current.withDefinition(
            StoredDefinition.of(removeHashKeys(definition), draft.getEntry().sourceLines())
                .withRevision(current.definition().revision() + 1));
    TableRowReader reader = rowReaders.openReader(target);
    List<CqlColumn> valueColumns = reader.getEncoder().getValueColumns();
    Set<String> hiddenByDraft = ColumnVisibility.listHiddenColumns(target.generation().index());
    ColumnVisibility currentVisibility = visibilityResolver.resolveVisibility(current);
    ColumnVisibility visibility =
        currentVisibility
            .hideColumns(hiddenByDraft)
            .hideColumns(listUnpublishedColumns(target, valueColumns));
    FieldAligner aligner = new FieldAligner(cassandra, target, visibility);
    StoredRow row = reader.readFirstRow().orElse(null);
    List<String> notes = new ArrayList<>();
    RenderedRow document = null;
    if (row == null) {
      notes.add("The table has no rows yet.");
    } else if (target.hasIndex()) {
      @Nullable ByteBuffer[] values = row.values().clone();
      for (int i = 0; i < values.length; i++) {
        String name = valueColumns.get(i).name();
        if (!currentVisibility.visibleColumns().contains(name)
            && !isEquallyHidden(
                name, target.generation().index(), selectDefinition(current).index())) {
          values[i] = null;
          notes.add(
              name + " is hidden by the current definition, so this preview takes it as null.");
        }
      }
      TableIndex index =
          searchGateways
              .getGateway(target)
              .callWithClient(client -> client.describeAbsentIndex(target.table().toSinkName()));
      document = RenderedRow.from(reader, index, row.key(), values);
      notes.addAll(explainDocument(document, target.generation().index()));
    }
    return new DocumentPreview(
        document == null ? null : document.documentId(),
        notes,
        aligner.alignFields(
            row == null ? Map.of() : aligner.formatRow(row, valueColumns),
            document == null ? MissingNode.getInstance() : document.parseSource(),
            MissingNode.getInstance(),
            List.of()));
  }

  private TableDefinition selectDefinition(TablePipeline pipeline) {
    StoredDefinition stored = pipeline.definition();
    return visibilityResolver
        .findDeclaredDefinition(pipeline.table())
        .filter(declared -> stored.revision() == 0)
        .orElse(stored)
        .definition();
  }

  /**
   * Returns whether {@code draft} reveals no more of {@code column} than {@code current}. An
   * expression may read a dropped column, so a drop hides less than a hash or an exclusion.
   */
  private static boolean isEquallyHidden(
      String column, IndexDefinition draft, @Nullable IndexDefinition current) {
    FieldDefinition field = draft.fields().get(column);
    return (field != null && field.drop())
        ? current != null && field.equals(current.fields().get(column))
        : ColumnVisibility.listHiddenColumns(draft).contains(column);
  }

  private Set<String> listUnpublishedColumns(
      TablePipeline pipeline, List<CqlColumn> publishedColumns) {
    return rowReaders.describeAllColumns(pipeline).getValueColumns().stream()
        .filter(column -> !publishedColumns.contains(column))
        .map(CqlColumn::name)
        .collect(Collectors.toSet());
  }

  private static List<String> explainDocument(RenderedRow document, IndexDefinition index) {
    if (document.source() == null) {
      return List.of(
          Objects.requireNonNullElse(
              document.failure(), "The filter omits this row, so it gets no document."));
    }
    return index.pipeline() == null
        ? List.of()
        : List.of("The ingest pipeline " + index.pipeline() + " then processes this document.");
  }

  /**
   * A preview shows no hash, so it need not open the file or variable that a draft names as a key.
   */
  private static TableDefinition removeHashKeys(TableDefinition definition) {
    IndexDefinition index = definition.index();
    if (index == null) {
      return definition;
    }
    Map<String, FieldDefinition> fields = new LinkedHashMap<>(index.fields());
    fields.replaceAll(
        (name, field) ->
            field.key() == null
                ? field
                : new FieldDefinition(field.from(), field.hash(), null, null, null, null, false));
    return definition.withIndex(
        new IndexDefinition(
            index.name(),
            index.filter(),
            index.routing(),
            index.pipeline(),
            index.settings(),
            index.mappings(),
            fields));
  }
}
