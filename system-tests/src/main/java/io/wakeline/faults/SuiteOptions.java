package io.wakeline.faults;

import io.wakeline.faults.workload.RecoveryTimeout;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Option;

/** The command-line options that apply to every scenario. */
final class SuiteOptions {
  @Option(names = "--short", description = "A few scenarios, and each fault once.")
  private boolean isShort;

  @Option(names = "--rounds", description = "How often to repeat each kill and suspension.")
  private int rounds = 3;

  @Option(names = "--seed", description = "Seeds the writes, the fault targets and the timing.")
  private long seed = 1;

  @Option(names = "--timeout", paramLabel = "SECONDS", description = "The timeout for a recovery.")
  private int recoveryTimeoutSeconds = 120;

  @Option(
      names = "--soak-minutes",
      paramLabel = "MINUTES",
      description = "How long the soak injects faults.")
  private int soakMinutes = 30;

  boolean isShort() {
    return isShort;
  }

  int getIterationCount() {
    return isShort ? 1 : rounds;
  }

  long getSeed() {
    return seed;
  }

  RecoveryTimeout getRecoveryTimeout() {
    return new RecoveryTimeout(Duration.ofSeconds(recoveryTimeoutSeconds));
  }

  Duration getSoakDuration() {
    return Duration.ofMinutes(soakMinutes);
  }

  /** Returns the arguments that give another JVM the same options. */
  List<String> toArguments() {
    return List.of(
        "--rounds=" + getIterationCount(),
        "--seed=" + seed,
        "--timeout=" + recoveryTimeoutSeconds,
        "--soak-minutes=" + soakMinutes);
  }
}
