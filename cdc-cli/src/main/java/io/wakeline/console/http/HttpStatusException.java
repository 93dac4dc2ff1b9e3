package io.wakeline.console.http;

/** Ends a request with an HTTP error status, and a message that names the cause and the fix. */
public final class HttpStatusException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private final int status;

  public HttpStatusException(int status, String message) {
    super(message);
    this.status = status;
  }

  int getStatus() {
    return status;
  }
}
