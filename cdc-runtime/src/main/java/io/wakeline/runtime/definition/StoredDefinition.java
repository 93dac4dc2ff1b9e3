package io.wakeline.runtime.definition;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition as its definition topic stores it. The last message counts.
 *
 * @param formatVersion the version of this record's layout
 * @param revision a positive number that increases with each change
 * @param definition the definition that was last applied; the sink follows the generations instead
 *     of its {@code index}
 * @param sourceLines the location of {@code definition}
 * @param paused whether the connectors must not process the table's events
 * @param live the generation that readers search, or null for {@code index: false}
 * @param standby the generation that is being built if its number is greater than {@code live}'s,
 *     and otherwise the previous generation, which is kept for a rollback
 */
public record StoredDefinition(
    @JsonProperty("format") int formatVersion,
    @JsonProperty("revision") long revision,
    @JsonProperty("definition") TableDefinition definition,
    @JsonProperty("sourceLines") SourceLines sourceLines,
    @JsonProperty("paused") boolean paused,
    @JsonProperty("live") @Nullable IndexGeneration live,
    @JsonProperty("standby") @Nullable IndexGeneration standby) {

  public static final int FORMAT_VERSION = 1;

  // An unknown property could hide a column, so it is an error and is not ignored.
  private static final ObjectMapper JSON_MAPPER =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  /** Returns an unpaused definition with revision 0, whose index, if any, is generation 0. */
  public static StoredDefinition of(TableDefinition definition, SourceLines sourceLines) {
    IndexDefinition index = definition.index();
    IndexGeneration live = index == null ? null : new IndexGeneration(0, index, sourceLines);
    return new StoredDefinition(FORMAT_VERSION, 0, definition, sourceLines, false, live, null);
  }

  public StoredDefinition withRevision(long newRevision) {
    return new StoredDefinition(
        formatVersion, newRevision, definition, sourceLines, paused, live, standby);
  }

  public StoredDefinition withDefinition(TableDefinition newDefinition, SourceLines newLines) {
    return new StoredDefinition(
        formatVersion, revision, newDefinition, newLines, paused, live, standby);
  }

  public StoredDefinition withPaused(boolean newPaused) {
    return new StoredDefinition(
        formatVersion, revision, definition, sourceLines, newPaused, live, standby);
  }

  public StoredDefinition withGenerations(
      @Nullable IndexGeneration newLive, @Nullable IndexGeneration newStandby) {
    return new StoredDefinition(
        formatVersion, revision, definition, sourceLines, paused, newLive, newStandby);
  }

  public byte[] toBytes() {
    try {
      return JSON_MAPPER.writeValueAsBytes(this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Like {@link #fromBytes}, with an error message that names {@code topic} and the fix. */
  public static StoredDefinition fromMessage(String topic, byte[] bytes) throws IOException {
    try {
      return fromBytes(bytes);
    } catch (IOException e) {
      throw new IOException(
          "The last message of %s is not a table definition that this version can read. Upgrade, or delete the topic and run cdc apply. %s"
              .formatted(topic, e.getMessage()),
          e);
    }
  }

  /** Decodes a message of a definition topic. */
  public static StoredDefinition fromBytes(byte[] bytes) throws IOException {
    JsonNode json = JSON_MAPPER.readTree(bytes);
    int formatVersion = json.path("format").asInt();
    if (formatVersion != FORMAT_VERSION) {
      throw new IOException(
          "Unsupported table definition format %d; expected %d."
              .formatted(formatVersion, FORMAT_VERSION));
    }
    if (!json.hasNonNull("definition") || !json.hasNonNull("sourceLines")) {
      throw new IOException("The stored table definition lacks definition or sourceLines.");
    }
    return JSON_MAPPER.treeToValue(json, StoredDefinition.class);
  }
}
