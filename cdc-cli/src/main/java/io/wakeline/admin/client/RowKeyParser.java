package io.wakeline.admin.client;

import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.protocol.internal.util.Bytes;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.cassandra.spi.RowKey;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Parses keys from text: a single column's value verbatim, or several values as a JSON array. Text
 * needs no quotes, and other values are CQL literals. Invalid input throws {@link
 * IllegalArgumentException}.
 */
public final class RowKeyParser {
  private static final Set<DataType> QUOTED_TYPES =
      Set.of(
          DataTypes.TEXT,
          DataTypes.ASCII,
          DataTypes.INET,
          DataTypes.DATE,
          DataTypes.TIME,
          DataTypes.TIMESTAMP);

  private final ObjectMapper jsonMapper =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private final TableMetadata table;

  RowKeyParser(TableMetadata table) {
    this.table = table;
  }

  public RowKey parsePartitionKey(String text) {
    return RowKey.fromParts(encodeValues(table.getPartitionKey(), text), RowKey.NO_CLUSTERING);
  }

  /**
   * Returns the key that the document {@code id} encodes. In an ID, a single text column retains
   * its JSON escapes.
   */
  public RowKey parseDocumentId(String id) {
    List<ColumnMetadata> columns = table.getPrimaryKey();
    byte[][] values =
        encodeValues(columns, columns.size() == 1 ? parseJsonArray("[\"" + id + "\"]")[0] : id);
    return splitKey(values);
  }

  /**
   * Parses one of {@code values} for each column of the primary key, or of the partition key alone.
   */
  public RowKey parseKeyValues(List<String> values) {
    List<ColumnMetadata> columns = table.getPrimaryKey();
    if (values.size() != columns.size() && values.size() != table.getPartitionKey().size()) {
      throw new IllegalArgumentException(
          "Expected a value for each of %s, or for the partition key alone; got %d."
              .formatted(formatNames(columns), values.size()));
    }
    byte[][] encodedValues = new byte[values.size()][];
    Arrays.setAll(encodedValues, i -> encodeValue(columns.get(i), values.get(i)));
    return splitKey(encodedValues);
  }

  private RowKey splitKey(byte[][] values) {
    int partitionKeyColumnCount = table.getPartitionKey().size();
    return RowKey.fromParts(
        Arrays.copyOf(values, partitionKeyColumnCount),
        Arrays.copyOfRange(values, partitionKeyColumnCount, values.length));
  }

  private static String formatNames(List<ColumnMetadata> columns) {
    return columns.stream().map(c -> c.getName().asInternal()).collect(Collectors.joining(", "));
  }

  private byte[][] encodeValues(List<ColumnMetadata> columns, String text) {
    String[] elements = columns.size() == 1 ? new String[] {text} : parseJsonArray(text);
    if (elements.length != columns.size() || Arrays.asList(elements).contains(null)) {
      throw new IllegalArgumentException(
          "'%s' must be a JSON array with a value for each of: %s."
              .formatted(text, formatNames(columns)));
    }
    byte[][] values = new byte[elements.length][];
    Arrays.setAll(values, i -> encodeValue(columns.get(i), elements[i]));
    return values;
  }

  /**
   * Returns the elements of {@code jsonArray} as text, so numbers retain their exact digits. Input
   * that is not an array yields one null element.
   */
  private String[] parseJsonArray(String jsonArray) {
    try {
      String[] elements = jsonMapper.readValue(jsonArray, String[].class);
      return elements == null ? new String[1] : elements;
    } catch (JsonProcessingException e) {
      return new String[1];
    }
  }

  private static byte[] encodeValue(ColumnMetadata column, String text) {
    TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(column.getType());
    String literal =
        QUOTED_TYPES.contains(column.getType()) ? "'" + text.replace("'", "''") + "'" : text;
    String errorMessage =
        "'%s' does not fit the column %s, of type %s."
            .formatted(text, column.getName().asInternal(), column.getType().asCql(false, true));
    ByteBuffer bytes;
    try {
      bytes = codec.encode(codec.parse(literal), ProtocolVersion.V4);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(errorMessage, e);
    }
    if (bytes == null) {
      throw new IllegalArgumentException(errorMessage);
    }
    return Bytes.getArray(bytes);
  }
}
