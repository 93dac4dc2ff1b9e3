package io.wakeline.admin.client;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.protocol.internal.util.Bytes;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Formats the serialised values of one table's columns as CQL literals. */
public final class CqlValueFormatter {
  private final TableMetadata table;

  CqlValueFormatter(TableMetadata table) {
    this.table = table;
  }

  /** Returns the literal of {@code value}; a blob literal if the driver cannot decode it. */
  public String formatValue(String columnName, @Nullable ByteBuffer value) {
    if (value == null) {
      return "null";
    }
    Optional<ColumnMetadata> column = table.getColumn(CqlIdentifier.fromInternal(columnName));
    try {
      TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(column.orElseThrow().getType());
      Object decoded = codec.decode(value.duplicate(), ProtocolVersion.V4);
      return decoded == null ? Bytes.toHexString(value) : codec.format(decoded);
    } catch (RuntimeException e) {
      return Bytes.toHexString(value);
    }
  }
}
