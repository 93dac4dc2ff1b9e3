package io.wakeline.version;

/** The release to which this code belongs. {@code cdc upgrade} finds older parts by it. */
public final class WakelineRelease {
  /** The version in {@code pom.xml}. */
  public static final String VERSION = "0.1.0";

  /** The end of the description in each NAR's {@code pulsar-io.yaml}. */
  public static final String DESCRIPTION_SUFFIX = "(release " + VERSION + ")";

  private WakelineRelease() {}
}
