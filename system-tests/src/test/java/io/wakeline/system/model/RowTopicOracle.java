package io.wakeline.system.model;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.internal.core.type.PrimitiveType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import io.wakeline.event.CqlDuration;
import io.wakeline.local.JsonRestClient;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The result of one {@code SELECT *}, converted to the values that the manual specifies for the row
 * topic. It uses none of the product's conversion code.
 */
public final class RowTopicOracle {
  private static final ObjectMapper OBJECT_MAPPER = new ObjectMapper();
  private static final Pattern AVRO_ESCAPE = Pattern.compile("_x([0-9A-F]{4})_");
  private static final Pattern ILLEGAL_AVRO_CHARACTER = Pattern.compile("^[0-9]|\\W");
  private static final Set<String> NON_FINITE_NUMBERS = Set.of("NaN", "Infinity", "-Infinity");

  /** A column of the table, with its CQL name. */
  public record Column(String name, DataType type, boolean isKey) {
    public String getAvroName() {
      return ILLEGAL_AVRO_CHARACTER
          .matcher(name)
          .replaceAll(match -> "_x%04X_".formatted((int) match.group().charAt(0)));
    }
  }

  /**
   * A row as a consumer holds it. Key columns are identified by index, because a message from
   * before a rename has the earlier names.
   *
   * @param columns the other columns, by CQL name
   */
  record ObservedRow(List<JsonNode> key, Map<String, JsonNode> columns) {}

  private final List<Column> columns;
  private final List<NormalizedRow> expectedRows;

  private RowTopicOracle(List<Column> columns, List<NormalizedRow> expectedRows) {
    this.columns = columns;
    this.expectedRows = expectedRows;
  }

  /** Reads {@code table}, which is in the keyspace of {@code session}. */
  public static RowTopicOracle selectTable(CqlSession session, String table) {
    Map<String, String> kindsByName = new HashMap<>();
    session
        .execute(
            "SELECT column_name, kind FROM system_schema.columns"
                + " WHERE keyspace_name = ? AND table_name = ?",
            session.getKeyspace().orElseThrow().asInternal(),
            table)
        .forEach(row -> kindsByName.put(row.getString(0), row.getString(1)));
    ResultSet result = session.execute("SELECT * FROM " + table);
    List<Column> columns = new ArrayList<>();
    List<String> kinds = new ArrayList<>();
    for (ColumnDefinition definition : result.getColumnDefinitions()) {
      String name = definition.getName().asInternal();
      String kind = kindsByName.get(name);
      kinds.add(kind);
      columns.add(new Column(name, definition.getType(), kind.matches("partition_key|clustering")));
    }
    int partitionKeyCount = kinds.lastIndexOf("partition_key") + 1;
    int keyCount = (int) columns.stream().filter(Column::isKey).count();
    return new RowTopicOracle(
        columns,
        result
            .map(row -> NormalizedRow.fromDriverRow(row, partitionKeyCount, keyCount))
            .map(row -> convertRow(completePartialKey(row, columns, partitionKeyCount)))
            .all());
  }

  /**
   * A {@code COMPACT STORAGE} row may lack its last clustering values. These count as empty values,
   * and an empty {@code int} in a key becomes the least int.
   */
  private static NormalizedRow completePartialKey(
      NormalizedRow row, List<Column> columns, int partitionKeyCount) {
    List<Object> key = new ArrayList<>(row.key());
    for (int i = partitionKeyCount + 1; i < key.size(); i++) {
      if (key.get(i) == null
          && key.get(i - 1) != null
          && columns.get(i).type().equals(DataTypes.INT)) {
        key.set(i, Integer.MIN_VALUE);
      }
    }
    return new NormalizedRow(key, row.columns());
  }

  /** Returns the CQL name of the field {@code avroName}. */
  public static String unescapeName(String avroName) {
    return AVRO_ESCAPE
        .matcher(avroName)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16))));
  }

  /** Returns the columns in the order of {@code SELECT *}, which begins with the primary key. */
  public List<Column> getColumns() {
    return columns;
  }

  public int getRowCount() {
    return expectedRows.size();
  }

  /** Returns the expectation for a database that stores a floating-point NaN as null. */
  public RowTopicOracle withNanAsNull() {
    List<NormalizedRow> rows = new ArrayList<>();
    for (NormalizedRow row : expectedRows) {
      Map<String, Object> values = new TreeMap<>(row.columns());
      columns.stream()
          .filter(column -> column.type().asCql(false, true).matches("float|double"))
          .forEach(column -> values.remove(column.name(), "NaN"));
      rows.add(new NormalizedRow(row.key(), values));
    }
    return new RowTopicOracle(columns, rows);
  }

  /** Compares the table with {@code records}, which have every column under its Avro name. */
  public void assertSameRecords(String description, Collection<JsonNode> records) {
    List<ObservedRow> rows = new ArrayList<>();
    for (JsonNode record : records) {
      Map<String, JsonNode> values = new HashMap<>();
      record
          .properties()
          .forEach(field -> values.put(unescapeName(field.getKey()), field.getValue()));
      List<JsonNode> key = new ArrayList<>();
      for (Column column : columns) {
        if (column.isKey()) {
          key.add(values.getOrDefault(column.name(), NullNode.getInstance()));
          values.remove(column.name());
        }
      }
      rows.add(new ObservedRow(key, values));
    }
    assertSameRows(description, rows);
  }

  void assertSameRows(String description, Collection<ObservedRow> rows) {
    RowAssertions.assertSameRows(
        description, rows.stream().map(this::normalizeRow).toList(), expectedRows);
  }

  private NormalizedRow normalizeRow(ObservedRow row) {
    List<Object> key =
        IntStream.range(0, row.key().size())
            .mapToObj(i -> normalizeKeyField(row.key().get(i), i))
            .toList();
    List<String> names = columns.stream().map(Column::name).toList();
    Map<String, Object> values = new TreeMap<>();
    row.columns()
        .forEach(
            (name, value) -> {
              if (!value.isNull()) {
                int index = names.indexOf(name);
                values.put(name, normalizeField(value, index >= 0 && isJsonText(index)));
              }
            });
    return new NormalizedRow(key, values);
  }

  /** {@link NormalizedRow} writes a decimal in a key without an exponent. */
  private Object normalizeKeyField(JsonNode field, int index) {
    if (index >= columns.size()) {
      return normalizeField(field, false);
    }
    return columns.get(index).type().equals(DataTypes.DECIMAL)
            && field.asText().matches("\\dE\\+\\d+")
        ? new BigDecimal(field.asText()).toPlainString()
        : normalizeField(field, isJsonText(index));
  }

  private boolean isJsonText(int columnIndex) {
    return !(columns.get(columnIndex).type() instanceof PrimitiveType);
  }

  /** Leaves a field that is not JSON text as it is, for example a row of a dropped table. */
  private static Object normalizeField(JsonNode field, boolean isJsonText) {
    if (field.isContainerNode()) {
      throw new AssertionError("Expected a scalar field, but found " + field);
    }
    boolean isParsed = isJsonText && field.asText().matches("(?s)[\\[{].*");
    return normalizeJson(isParsed ? JsonRestClient.parse(field.asText()) : field);
  }

  /**
   * Converts {@code node} so that numbers compare by value. Null fields are dropped, because an
   * unchanged row lacks the fields that its user type has gained.
   */
  private static Object normalizeJson(JsonNode node) {
    if (node.isObject()) {
      Map<String, Object> fields = new TreeMap<>();
      node.propertyStream()
          .filter(field -> !field.getValue().isNull())
          .forEach(field -> fields.put(field.getKey(), normalizeJson(field.getValue())));
      return fields;
    } else if (node.isArray()) {
      return node.valueStream().map(RowTopicOracle::normalizeJson).toList();
    } else if (node.isNumber() && !NON_FINITE_NUMBERS.contains(node.asText())) {
      return new BigDecimal(node.asText()).stripTrailingZeros();
    } else if (node.isBoolean()) {
      return node.booleanValue();
    }
    return node.isNull() ? null : node.asText();
  }

  private static NormalizedRow convertRow(NormalizedRow row) {
    Map<String, Object> values = new TreeMap<>();
    row.columns().forEach((name, value) -> values.put(name, convertValue(value)));
    return new NormalizedRow(row.key().stream().map(RowTopicOracle::convertValue).toList(), values);
  }

  private static Object convertValue(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(RowTopicOracle::convertValue).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new TreeMap<>();
      map.forEach((name, entry) -> entries.put(name, convertValue(entry)));
      return entries;
    }
    return value == null ? null : normalizeJson(OBJECT_MAPPER.valueToTree(convertScalar(value)));
  }

  private static Object convertScalar(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return NormalizedRow.encodeBase64(bytes);
    } else if (value instanceof Instant instant) {
      return instant.toEpochMilli();
    } else if (value instanceof LocalDate date) {
      return date.toEpochDay();
    } else if (value instanceof LocalTime time) {
      return time.toNanoOfDay();
    } else if (value instanceof CqlDuration duration) {
      return "%s%dmo%dd%dns"
          .formatted(
              duration.months() < 0 || duration.days() < 0 || duration.nanoseconds() < 0 ? "-" : "",
              Math.abs(duration.months()),
              Math.abs(duration.days()),
              Math.abs(duration.nanoseconds()));
    }
    boolean isText =
        value instanceof BigInteger || value instanceof BigDecimal || value instanceof UUID;
    return isText ? value.toString() : value;
  }
}
