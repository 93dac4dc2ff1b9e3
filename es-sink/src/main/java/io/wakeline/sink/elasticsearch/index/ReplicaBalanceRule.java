package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.ResponseException;

/**
 * Satisfies OpenSearch's {@code cluster.routing.allocation.awareness.balance}, under which the
 * copies of a shard must be a multiple of the zones. The server applies that rule to its own
 * default of one replica too. Only its error tells the number of zones to a client without cluster
 * privileges.
 */
final class ReplicaBalanceRule {
  private static final String REPLICA_COUNT_SETTING = "number_of_replicas";
  private static final Pattern VIOLATION =
      Pattern.compile(
          "total copies needs to be a multiple of total awareness attributes \\[(\\d+)]");

  private ReplicaBalanceRule() {}

  /**
   * Executes {@code request}, whose {@code body} has the settings of a new index or template at
   * {@code settingsPointer}. If they name no replica count and the server rejects its default, the
   * request is repeated with one copy for each zone.
   */
  static JsonNode executeRequest(
      SearchClient searchClient, Request request, JsonNode body, String settingsPointer)
      throws IOException {
    OptionalInt zoneCount;
    try {
      JsonNode response = searchClient.executeRequest(request, body);
      // A request that ignores HTTP 400 has its error in the response.
      zoneCount = findZoneCount(response.path("error").toString(), body.at(settingsPointer));
      if (zoneCount.isEmpty()) {
        return response;
      }
    } catch (ResponseException e) {
      zoneCount = findZoneCount(String.valueOf(e.getMessage()), body.at(settingsPointer));
      if (zoneCount.isEmpty()) {
        throw e;
      }
    }
    ObjectNode balancedBody = body.deepCopy();
    balancedBody.withObject(settingsPointer).put(REPLICA_COUNT_SETTING, zoneCount.getAsInt() - 1);
    return searchClient.executeRequest(request, balancedBody);
  }

  /** Returns the number of zones in {@code error}, unless {@code settings} have a replica count. */
  private static OptionalInt findZoneCount(String error, JsonNode settings) {
    Matcher violation = VIOLATION.matcher(error);
    return violation.find()
            && !DeclaredIndexOptions.flattenSettings(settings).has(REPLICA_COUNT_SETTING)
        ? OptionalInt.of(Integer.parseInt(violation.group(1)))
        : OptionalInt.empty();
  }
}
