package io.wakeline.admin.inspect;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A column and the document field of the same name; either may be absent. Values are text, so that
 * a client loses no digits. A value is null if it is absent or hidden.
 *
 * @param type the CQL type, or null if the table has no such column
 * @param row the column's value as a CQL literal
 * @param expected the JSON that the sink sends for the row
 * @param stored the JSON in the index
 * @param isColumnHidden whether {@code row} is withheld
 * @param isFieldHidden whether {@code expected} or {@code stored} exists and is withheld
 */
public record FieldComparison(
    @JsonProperty("name") String name,
    @JsonProperty("type") @Nullable String type,
    @JsonProperty("key") boolean isKey,
    @JsonProperty("row") @Nullable String row,
    @JsonProperty("expected") @Nullable String expected,
    @JsonProperty("stored") @Nullable String stored,
    @JsonProperty("columnHidden") boolean isColumnHidden,
    @JsonProperty("fieldHidden") boolean isFieldHidden,
    @JsonProperty("differs") boolean differs) {}
