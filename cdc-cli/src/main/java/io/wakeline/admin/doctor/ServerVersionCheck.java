package io.wakeline.admin.doctor;

import io.wakeline.admin.status.DiagnosticResult;
import io.wakeline.version.ServerVersion;
import java.util.Optional;

/** Reports whether a server's version is supported. */
final class ServerVersionCheck {
  private ServerVersionCheck() {}

  /** Returns a problem if {@code version} is unsupported. */
  static DiagnosticResult checkVersion(String subject, Optional<ServerVersion> version) {
    if (version.isEmpty()) {
      return DiagnosticResult.ofOk(subject, "It takes the login, which may not read its version.");
    }
    return version
        .get()
        .findError()
        .map(error -> DiagnosticResult.ofProblem(subject, error, "See docs/versions.md."))
        .orElse(DiagnosticResult.ofOk(subject, "Version " + version.get().getVersion() + "."));
  }
}
