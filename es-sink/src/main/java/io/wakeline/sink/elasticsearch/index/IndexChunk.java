package io.wakeline.sink.elasticsearch.index;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * As many indices of one table as a single request can address. Requests list them by name, because
 * a wildcard would match unrelated indices, and would silently skip one that is closed or missing.
 */
public record IndexChunk(List<IndexMetadata> indices) {
  /** The servers limit a request line to 4 kB by default. */
  private static final int MAX_PATH_LENGTH = 3000;

  /** A scroll holds a context on each shard, and a node allows 500 of them by default. */
  private static final int MAX_SHARDS = 32;

  static List<IndexChunk> split(List<IndexMetadata> indices) {
    List<IndexChunk> chunks = new ArrayList<>();
    int startIndex = 0;
    int pathLength = 0;
    int shardCount = 0;
    for (int i = 0; i < indices.size(); i++) {
      IndexMetadata index = indices.get(i);
      int nameLength = Math.max(measurePath(index.index()), measurePath(index.alias()));
      int indexShardCount = index.getShardCount();
      pathLength += nameLength;
      shardCount += indexShardCount;
      if (i > startIndex && (pathLength > MAX_PATH_LENGTH || shardCount > MAX_SHARDS)) {
        chunks.add(new IndexChunk(indices.subList(startIndex, i)));
        startIndex = i;
        pathLength = nameLength;
        shardCount = indexShardCount;
      }
    }
    if (!indices.isEmpty()) {
      chunks.add(new IndexChunk(indices.subList(startIndex, indices.size())));
    }
    return chunks;
  }

  /**
   * Makes all writes to {@code indices} searchable.
   *
   * @param nameGetter returns the name under which to address an index
   */
  public static void refreshIndices(
      SearchClient searchClient,
      List<IndexMetadata> indices,
      Function<IndexMetadata, String> nameGetter)
      throws IOException {
    for (IndexChunk chunk : split(indices)) {
      searchClient.refreshIndex(chunk.joinNames(nameGetter));
    }
  }

  /** Returns the concrete names, separated by commas. */
  String getNames() {
    return joinNames(IndexMetadata::index);
  }

  @Nullable String getSearchPreference() {
    return indices.stream()
        .map(IndexMetadata::getSearchPreference)
        .filter(Objects::nonNull)
        .findAny()
        .orElse(null);
  }

  String joinNames(Function<IndexMetadata, String> nameGetter) {
    return indices.stream().map(nameGetter).collect(Collectors.joining(","));
  }

  private static int measurePath(String name) {
    return URLEncoder.encode(name + ",", StandardCharsets.UTF_8).length();
  }
}
