package io.wakeline.admin.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;

/**
 * The row function and its topics, for a table that has a row topic.
 *
 * @param rowCount the number of rows in the function's store
 * @param diffTopic null unless the table has a diff topic
 * @param hasCompactionThreshold whether Pulsar compacts the row topic by itself
 * @param needsCompaction whether the compacted rows may still have an excluded column
 */
public record RowFunctionStatus(
    @JsonUnwrapped TableStatus.StageStatus stageStatus,
    @JsonProperty("rows") long rowCount,
    @JsonProperty("rowTopic") TableStatus.TopicHistory rowTopic,
    @JsonProperty("diffTopic") TableStatus.@Nullable TopicHistory diffTopic,
    @JsonProperty("compacted") boolean hasCompactionThreshold,
    @JsonProperty("needsCompaction") boolean needsCompaction) {}
