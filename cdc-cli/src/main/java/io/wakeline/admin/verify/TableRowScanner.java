package io.wakeline.admin.verify;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReader;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.encode.UnconvertibleValueException;
import io.wakeline.row.RowConverter;
import io.wakeline.token.TokenRange;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.pulsar.common.schema.SchemaType;

/** Reads a table's rows, and encodes them as its row topic must have them. */
final class TableRowScanner {
  private final TableRowReader rowReader;
  private final EventEncoder encoder;
  private final RowConverter converter;

  TableRowScanner(TableRowReaderFactory rowReaders, TablePipeline pipeline) {
    this.rowReader = rowReaders.openReader(pipeline, OutputFormat.KEY_VALUE_AVRO);
    this.encoder = rowReader.getEncoder();
    this.converter =
        RowConverter.forKeyValue(
            SchemaType.AVRO, encoder.createKeySchema(), encoder.createValueSchema());
  }

  void readRows(TokenRange range, Consumer<RowFingerprint> rowConsumer) {
    rowReader.readTokenRange(
        range.getFirstToken(),
        range.getLastToken(),
        (rows, hasValues, isLast) ->
            rows.forEach(row -> rowConsumer.accept(toFingerprint(row, hasValues))));
  }

  private RowFingerprint toFingerprint(StoredRow row, boolean hasValues) {
    RowKey key = row.key();
    String rowPosition = rowReader.encodeRowPosition(key);
    try {
      byte[] encodedKey =
          converter.convertKey(encoder.encodeKey(key.partitionKeyParts(), key.clustering()));
      if (hasValues) {
        byte[] value = encoder.encodeValue(key.partitionKeyParts(), key.clustering(), row.values());
        return RowFingerprint.of(
            converter.getRowSchema(), encodedKey, converter.convertValue(value), rowPosition);
      }
      RowFingerprint keyOnly =
          RowFingerprint.of(converter.getRowSchema(), encodedKey, null, rowPosition);
      return new RowFingerprint(
          keyOnly.key(), keyOnly.keyText(), rowPosition, RowFingerprint.UNCONVERTIBLE);
    } catch (UnconvertibleValueException | IOException e) {
      // The pipeline dead-letters such a row too, so the row topic lacks it.
      return new RowFingerprint(
          rowPosition,
          "(a row that cannot be converted, at " + rowPosition + ")",
          rowPosition,
          RowFingerprint.UNCONVERTIBLE);
    }
  }
}
