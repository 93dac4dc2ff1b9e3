package io.wakeline.runtime.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A resync snapshot of the whole topic partition that has not completed yet.
 *
 * @param requestedAtEpochMillis 0 until the signal is stored in the log topic
 * @param messagePosition the message id of the signal in the log topic, as {@code ledger:entry};
 *     null until it is sent, and if written by 0.1.0
 * @param firstVersion the version of the first event received after the signal, or 0. No event of
 *     the snapshot has a lower version.
 */
public record PendingSnapshot(
    @JsonProperty("reason") String reason,
    @JsonProperty("requestedAt") long requestedAtEpochMillis,
    @JsonProperty("position") @Nullable String messagePosition,
    @JsonProperty("firstVersion") long firstVersion) {}
