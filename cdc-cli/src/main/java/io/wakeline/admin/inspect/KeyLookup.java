package io.wakeline.admin.inspect;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row beside its document, at one moment. A write that is still in the pipeline shows as a
 * difference.
 *
 * @param index the concrete index that has the document, or should have it
 * @param version the stored document's version as text, or null if there is none
 * @param note an explanation of {@code outcome} that the fields do not give
 */
public record KeyLookup(
    Outcome outcome,
    String documentId,
    String index,
    @Nullable String version,
    @Nullable String note,
    List<FieldComparison> fields) {

  /** How the document relates to the row. */
  public enum Outcome {
    @JsonProperty("equal")
    EQUAL,
    @JsonProperty("different")
    DIFFERENT,
    /** The row should have a document, and has none. */
    @JsonProperty("missing")
    MISSING,
    /** The document should not exist. */
    @JsonProperty("extra")
    EXTRA,
    /** The row correctly has no document. */
    @JsonProperty("omitted")
    OMITTED,
    /** There is neither a row nor a document. */
    @JsonProperty("absent")
    ABSENT
  }
}
