package io.wakeline.admin.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.wakeline.admin.client.TableRowReader;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.UnconvertibleValueException;
import io.wakeline.runtime.definition.InvalidDefinitionException;
import io.wakeline.sink.elasticsearch.admin.DocumentRenderer;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.MalformedEventException;
import io.wakeline.sink.spi.RowTransform;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The document that the sink sends for one row.
 *
 * @param source null if the row has no document
 * @param failure why the sink would reject the row, or null
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared with equals.
record RenderedRow(
    String documentId,
    DocumentRenderer.ExpectedLocation location,
    byte @Nullable [] source,
    @Nullable String failure) {

  /**
   * Encodes a row as the engine does, and shapes and renders it as the sink does.
   *
   * @param values null if the row does not exist
   */
  static RenderedRow from(
      TableRowReader reader,
      TableIndex index,
      RowKey key,
      @Nullable ByteBuffer @Nullable [] values) {
    EventEncoder encoder = reader.getEncoder();
    try {
      byte[] encodedKey = encoder.encodeKey(key.partitionKeyParts(), key.clustering());
      RowTransform transform = index.compileTransform(reader.createTopicSchema(encodedKey));
      DocumentRenderer renderer = index.createRenderer(transform.getOutputSchema());
      RowTransform.TransformedRow row =
          transform.transformRow(
              encodedKey,
              values == null
                  ? null
                  : encoder.encodeValue(key.partitionKeyParts(), key.clustering(), values));
      byte[] shapedKey = Objects.requireNonNull(row.key());
      byte[] value = row.value();
      return new RenderedRow(
          renderer.computeId(shapedKey, value),
          renderer.locateDocument(shapedKey),
          value == null ? null : renderer.renderSource(shapedKey, value),
          row.failure());
    } catch (InvalidDefinitionException e) {
      throw new AdminException(ErrorKind.INVALID_INPUT, String.valueOf(e.getMessage()), e);
    } catch (UnconvertibleValueException | MalformedEventException e) {
      // The message of e may quote the value of a hidden column.
      throw new AdminException(
          ErrorKind.FAILED,
          "This row cannot be converted to a document. Its dead letter has the reason.",
          e);
    }
  }

  /** Returns the source as JSON, or a missing node if the row has no document. */
  JsonNode parseSource() {
    return source == null ? MissingNode.getInstance() : DocumentRenderer.parseSource(source);
  }
}
