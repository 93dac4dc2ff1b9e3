package io.wakeline.sink.spi;

import java.io.IOException;

/** The cause of a request's failure if the credentials for the target could not be obtained. */
public final class MissingCredentialsException extends IOException {
  private static final long serialVersionUID = 1;

  public MissingCredentialsException(String message, Throwable cause) {
    super(message, cause);
  }
}
