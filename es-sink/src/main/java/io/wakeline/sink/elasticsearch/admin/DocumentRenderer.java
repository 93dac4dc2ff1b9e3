package io.wakeline.sink.elasticsearch.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.sink.elasticsearch.config.DocumentOptions;
import io.wakeline.sink.elasticsearch.document.DocumentWriter;
import io.wakeline.sink.elasticsearch.document.FieldNameEscaper;
import io.wakeline.sink.elasticsearch.document.IndexLayout;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import io.wakeline.sink.elasticsearch.document.KeyLocator;
import io.wakeline.sink.elasticsearch.index.IndexMetadata;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.IndexedDocument;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Computes the ids and sources that the sink sends for the events of one schema. Not thread-safe.
 * An event that the sink would reject causes a {@code MalformedEventException}.
 */
public final class DocumentRenderer {
  private final @Nullable KeyLocator locator;
  private final DocumentWriter idWriter;
  private final Map<String, IndexMetadata> indicesByName;
  private final Map<String, DocumentWriter> writersByIndex = new HashMap<>();

  /**
   * Where the sink writes a document.
   *
   * @param index the concrete index, or the name of one that does not exist
   */
  public record ExpectedLocation(String index, @Nullable String routing) {
    public boolean contains(IndexedDocument document) {
      return index.equals(document.index()) && Objects.equals(routing, document.routing());
    }
  }

  DocumentRenderer(
      DataTopicSchema schema,
      DocumentOptions options,
      IndexGeneration generation,
      Map<String, IndexMetadata> indicesByName) {
    this.locator = KeyLocator.create(schema, options, generation);
    this.indicesByName = indicesByName;
    this.idWriter =
        generation.index().findNameTemplate().isPresent() || indicesByName.isEmpty()
            ? new DocumentWriter(schema, options, IndexLayout.EMPTY)
            : indicesByName.values().iterator().next().createWriter(schema, options);
  }

  /** Parses a result of {@link #renderSource}, without loss of decimal digits. */
  public static JsonNode parseSource(byte[] source) {
    try {
      return JsonBuffer.MAPPER.readTree(source);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the name of the document field for the column {@code columnName}. */
  public static String toFieldName(String columnName) {
    return FieldNameEscaper.escapeName(columnName);
  }

  /** Returns the document id of an event. {@code value} is null for a delete. */
  public String computeId(byte[] key, byte @Nullable [] value) {
    return idWriter.computeIdentity(key, value, false).id();
  }

  /** Returns the JSON source of the document. */
  public byte[] renderSource(byte[] key, byte[] value) {
    return getWriter(key).toSourceJson(key, value);
  }

  public ExpectedLocation locateDocument(byte[] key) {
    KeyLocator.KeyLocation location = locateRow(key);
    IndexMetadata index = findIndex(location);
    return new ExpectedLocation(
        index != null ? index.index() : Objects.requireNonNullElse(location.indexName(), ""),
        location.routing());
  }

  private KeyLocator.KeyLocation locateRow(byte[] key) {
    return locator == null ? KeyLocator.KeyLocation.DEFAULT : locator.locateRow(key, false);
  }

  private @Nullable IndexMetadata findIndex(KeyLocator.KeyLocation location) {
    if (indicesByName.isEmpty()) {
      return null;
    }
    return location.indexName() == null
        ? indicesByName.values().iterator().next()
        : indicesByName.get(location.indexName());
  }

  private DocumentWriter getWriter(byte[] key) {
    IndexMetadata index = findIndex(locateRow(key));
    return index == null
        ? idWriter
        : writersByIndex.computeIfAbsent(
            index.index(), name -> idWriter.withLayout(index.layout()));
  }
}
