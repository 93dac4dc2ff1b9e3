package io.wakeline.admin.validation;

import java.util.List;

/**
 * The result of one comparison of a token range with the index.
 *
 * @param examples the kind and the document ID of a few of the differences
 */
public record RangeComparison(
    long startedAtMillis, long rowCount, long differenceCount, List<String> examples) {}
