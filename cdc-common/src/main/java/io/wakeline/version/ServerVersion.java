package io.wakeline.version;

import java.util.Optional;

/** The product and the version that one server has reported. */
public final class ServerVersion {
  private final ServerProduct product;
  private final String version;

  public ServerVersion(ServerProduct product, String version) {
    this.product = product;
    this.version = version;
  }

  public String getVersion() {
    return version;
  }

  /** Returns why the server is refused, or empty if it is supported. */
  public Optional<String> findError() {
    return product.findVersionError(version);
  }

  /**
   * Refuses an unsupported server.
   *
   * @throws IllegalStateException with the message of {@link #findError}
   */
  public void requireSupported() {
    Optional<String> error = findError();
    if (error.isPresent()) {
      throw new IllegalStateException(error.get());
    }
  }

  @Override
  public String toString() {
    return product.getDisplayName() + " " + version;
  }
}
