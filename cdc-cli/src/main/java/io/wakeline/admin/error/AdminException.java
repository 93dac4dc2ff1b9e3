package io.wakeline.admin.error;

import org.jspecify.annotations.Nullable;

/**
 * An expected failure, with a message that names the cause and the fix. A front end shows it
 * without a stack trace.
 */
public final class AdminException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorKind kind;

  public AdminException(ErrorKind kind, String message) {
    this(kind, message, null);
  }

  public AdminException(ErrorKind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public ErrorKind getKind() {
    return kind;
  }

  /** Returns the message of an expected failure, or the type and message of any other. */
  public static String describeFailure(RuntimeException failure) {
    return failure instanceof AdminException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }

  /**
   * Returns the innermost non-blank message in the cause chain of {@code thrown}, which names the
   * root cause.
   */
  public static String getRootMessage(Throwable thrown) {
    String message = thrown.toString();
    for (Throwable current = thrown; current != null; current = current.getCause()) {
      if (current.getMessage() != null && !current.getMessage().isBlank()) {
        message = current.getMessage();
      }
    }
    return message.strip();
  }
}
