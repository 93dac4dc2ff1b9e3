package io.wakeline.row;

import static io.wakeline.testing.TestTableFactory.createColumn;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import io.wakeline.cql.CqlType;
import io.wakeline.cql.CqlType.ScalarType;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.testing.RandomCqlGenerator;
import io.wakeline.testing.SampleGenerator;
import io.wakeline.testing.SampleGenerator.SampleUsage;
import io.wakeline.testing.TestTableFactory;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.Test;

class RowConverterTest {
  private static final byte[][] NO_VALUES = {};

  @Test
  void everyFormatGivesTheSameRowOfScalars() throws IOException {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      RandomCqlGenerator types = new RandomCqlGenerator(random);
      List<CqlColumn> columns =
          List.of(
              createColumn("p-1", types.nextType(2, true)),
              createColumn("c", types.nextType(2, true)),
              createColumn("v", types.nextType(3, false)));
      CqlTable table =
          new CqlTable(
              "ks",
              "t",
              columns.subList(0, 1),
              columns.subList(1, 2),
              columns.subList(2, 2 + seed % 2),
              List.of());
      byte[][] partitionKey = {
        new SampleGenerator(random, SampleUsage.PARTITION_KEY)
            .nextSample(columns.get(0).type())
            .toByteArray()
      };
      byte[][] clustering = {
        new SampleGenerator(random, SampleUsage.CLUSTERING)
            .nextSample(columns.get(1).type())
            .toByteArray()
      };
      ByteBuffer value =
          new SampleGenerator(random, SampleUsage.VALUE).nextSample(columns.get(2).type()).bytes();

      Map<String, Object> expectedRow =
          convertRow(table, OutputFormat.KEY_VALUE_AVRO, partitionKey, clustering, value);
      assertThat(expectedRow).hasSize(2 + seed % 2);
      for (OutputFormat format : List.of(OutputFormat.KEY_VALUE_JSON, OutputFormat.JSON)) {
        assertThat(convertRow(table, format, partitionKey, clustering, value))
            .as("seed %d: %s", seed, table)
            .isEqualTo(expectedRow);
      }
    }
  }

  @Test
  void convertsEachTypeAsDocumented() throws IOException {
    assertThat(convertValue(ScalarType.BLOB, ByteBuffer.wrap(new byte[] {0, -1})))
        .isEqualTo("AP8=");
    assertThat(convertValue(ScalarType.DECIMAL, new BigDecimal("19.90"))).isEqualTo("19.90");
    assertThat(convertValue(ScalarType.VARINT, BigInteger.TEN.pow(20)))
        .isEqualTo("100000000000000000000");
    assertThat(convertValue(ScalarType.DURATION, CqlDuration.newInstance(-1, -2, -3)))
        .isEqualTo("-1mo2d3ns");
    assertThat(convertValue(ScalarType.TIME, LocalTime.ofNanoOfDay(2000))).isEqualTo(2000L);
    assertThat(convertValue(ScalarType.TIMESTAMP, Instant.ofEpochMilli(-5))).isEqualTo(-5L);
    assertThat(
            convertValue(
                new CqlType.MapOf(ScalarType.INT, ScalarType.DOUBLE), Map.of(1, Double.NaN)))
        .isEqualTo("{\"1\":\"NaN\"}");
  }

  @Test
  void aTimeKeyKeepsItsNanosecondsInOneField() throws IOException {
    CqlTable table =
        TestTableFactory.createTableWithKey(List.of(createColumn("t", ScalarType.TIME)));

    assertThat(
            convertRow(
                table,
                OutputFormat.KEY_VALUE_AVRO,
                SampleGenerator.serializeValues(LocalTime.ofNanoOfDay(1999)),
                NO_VALUES,
                null))
        .isEqualTo(Map.of("t", 1999L));
  }

  private static Object convertValue(CqlType type, Object value) throws IOException {
    return convertRow(
            TestTableFactory.createTableWithColumns(createColumn("v", type)),
            OutputFormat.KEY_VALUE_AVRO,
            SampleGenerator.serializeValues(1),
            NO_VALUES,
            SampleGenerator.serializeValue(value))
        .get("v");
  }

  /** Converts a row, and checks that Avro's own reader finds only scalars in it. */
  private static Map<String, Object> convertRow(
      CqlTable table,
      OutputFormat format,
      byte[][] partitionKey,
      byte[][] clustering,
      ByteBuffer columnValue)
      throws IOException {
    EventEncoder encoder = EventEncoder.of(table, format);
    byte[] dataKey = encoder.encodeKey(partitionKey, clustering);
    RowConverter converter =
        format == OutputFormat.JSON
            ? RowConverter.forJson(encoder.createValueSchema(), dataKey)
            : RowConverter.forKeyValue(
                format == OutputFormat.KEY_VALUE_AVRO ? SchemaType.AVRO : SchemaType.JSON,
                encoder.createKeySchema(),
                encoder.createValueSchema());
    byte[] key = converter.convertKey(dataKey);
    byte[] value =
        converter.convertValue(
            encoder.encodeValue(partitionKey, clustering, new ByteBuffer[] {columnValue}));
    assertOnlyScalars(converter.getRowSchema().getKeyDefinition(), key);
    assertOnlyScalars(converter.getRowSchema().getValueDefinition(), value);
    return converter.getRowSchema().decodeRow(key, value);
  }

  private static void assertOnlyScalars(String definition, byte[] bytes) throws IOException {
    Schema schema = new Schema.Parser().parse(definition);
    GenericRecord record =
        new GenericDatumReader<GenericRecord>(schema)
            .read(null, DecoderFactory.get().binaryDecoder(bytes, null));
    assertThat(schema.getFields())
        .isNotEmpty()
        .map(field -> record.get(field.pos()))
        .allMatch(
            value ->
                value == null
                    || value instanceof CharSequence
                    || value instanceof Number
                    || value instanceof Boolean);
  }
}
