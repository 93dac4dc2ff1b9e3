package io.wakeline.admin.job;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.progress.ProgressListener;
import java.util.function.Function;

/**
 * An operation on one table.
 *
 * @param isCancellable whether an interrupt may end {@code operation} at any point
 * @param operation returns the summary of its result, or throws
 */
public record JobDefinition(
    CassandraTableName table,
    String action,
    boolean isCancellable,
    Function<ProgressListener, String> operation) {}
