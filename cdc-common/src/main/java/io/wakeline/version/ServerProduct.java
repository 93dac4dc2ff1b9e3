package io.wakeline.version;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server products and their supported releases. The agent, the connectors and the command
 * refuse any other release with the message of {@link #findVersionError}.
 */
public enum ServerProduct {
  CASSANDRA("Cassandra", "4.0", "5.0"),
  PULSAR("Pulsar", "3.0", "5.0"),
  ELASTICSEARCH("Elasticsearch", "7.17", "9.x"),
  OPENSEARCH("OpenSearch", "2.0", "3.x");

  private static final Pattern RELEASE_PATTERN = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\b");
  private static final int MINOR_VERSION_COUNT = 10_000;

  private final String displayName;
  private final String firstRelease;
  private final String lastRelease;

  /** Both releases are inclusive, and the minor version {@code x} is any. */
  ServerProduct(String displayName, String firstRelease, String lastRelease) {
    this.displayName = displayName;
    this.firstRelease = firstRelease;
    this.lastRelease = lastRelease;
  }

  public String getDisplayName() {
    return displayName;
  }

  /** Returns a text such as "Pulsar 3.0 to 5.0". */
  public String describeSupportedReleases() {
    return displayName + " " + firstRelease + " to " + lastRelease;
  }

  /**
   * Returns why {@code version} is refused, or empty if it is supported. Only its major and minor
   * version count, so a vendor's suffix is accepted.
   */
  public Optional<String> findVersionError(String version) {
    int ordinal = parseReleaseOrdinal(version);
    String lastVersion = lastRelease.replace("x", String.valueOf(MINOR_VERSION_COUNT - 1));
    if (ordinal >= parseReleaseOrdinal(firstRelease)
        && ordinal <= parseReleaseOrdinal(lastVersion)) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "%s %s is not supported. Use %s.", displayName, version, describeSupportedReleases()));
  }

  /** Returns a number that sorts like the release, or -1 if {@code version} starts with none. */
  private static int parseReleaseOrdinal(String version) {
    Matcher matcher = RELEASE_PATTERN.matcher(version);
    return matcher.lookingAt()
        ? Integer.parseInt(matcher.group(1)) * MINOR_VERSION_COUNT
            + Integer.parseInt(matcher.group(2))
        : -1;
  }
}
