package io.wakeline.rows.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class DiffCodecTest {
  private static final RowSchema SCHEMA =
      RowSchema.parse(
          defineRecord("after:string"),
          defineRecord("f:float", "d:double", "l:long", "b:boolean", "s:string"));

  private final DiffCodec codec =
      new DiffCodec(new TablePartition("ks", "t", "data", 0, 1), InstantSource.system());

  @Property(tries = 500, seed = "19")
  void afterRowSurvivesTheEnvelope(
      @ForAll String text, @ForAll int floatBits, @ForAll long doubleBits, @ForAll boolean flag)
      throws IOException {
    // JSON has one NaN.
    float floatValue = Float.intBitsToFloat(Float.floatToIntBits(Float.intBitsToFloat(floatBits)));
    double doubleValue =
        Double.longBitsToDouble(Double.doubleToLongBits(Double.longBitsToDouble(doubleBits)));
    Map<String, Object> columns =
        Map.of("after", text, "f", floatValue, "d", doubleValue, "l", doubleBits, "b", flag);
    TableRow row =
        new TableRow("p.", 1, SCHEMA, SCHEMA.encodeKey(columns), SCHEMA.encodeValue(columns));
    EventHeader header = EventHeader.forRepair(1, 1);

    TableRow decoded = DiffCodec.decodeAfterRow(codec.encodeDiff(1, row, row, header), SCHEMA);

    assertThat(DiffCodec.decodeKey(codec.encodeDiff(1, row, null, header), SCHEMA))
        .isEqualTo(row.key());
    assertThat(decoded.key()).isEqualTo(row.key());
    assertThat(decoded.value()).isEqualTo(row.value());
    assertThat(DiffCodec.decodeAfterRow(codec.encodeDiff(2, row, null, header), SCHEMA)).isNull();
  }

  private static String defineRecord(String... columns) {
    return Stream.of(columns)
        .map(column -> "{'name':'%s','type':['null','%s']}".formatted((Object[]) column.split(":")))
        .collect(Collectors.joining(",", "{'type':'record','name':'t','fields':[", "]}"))
        .replace('\'', '"');
  }
}
