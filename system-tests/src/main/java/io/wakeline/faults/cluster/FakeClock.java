package io.wakeline.faults.cluster;

import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;

/**
 * The wall clock of one process, which libfaketime offsets by the content of a file in {@code
 * dataDirectory}. The monotonic clock is not affected, as when NTP steps a machine's clock.
 */
public record FakeClock(Path dataDirectory, String processName) {
  /** Sets the offset from the machine's clock. The process applies it within two seconds. */
  public void setOffset(Duration offset) {
    try {
      Path newFile = dataDirectory.resolve(processName + ".clock.new");
      Files.writeString(newFile, "%+d".formatted(offset.toSeconds()));
      Files.move(newFile, getOffsetFile(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns whether the clock of {@code process}, which a thread dump shows, has {@code offset}.
   */
  public static boolean hasOffset(RunningProcess process, Duration offset) {
    LocalDateTime earliestTime =
        LocalDateTime.now(ZoneId.systemDefault()).plus(offset).minusSeconds(1);
    String timeLine = process.runJcmd("Thread.print").lines().toList().get(1);
    LocalDateTime processTime = LocalDateTime.parse(timeLine.replace(' ', 'T'));
    return processTime.isAfter(earliestTime)
        && processTime.isBefore(LocalDateTime.now(ZoneId.systemDefault()).plus(offset));
  }

  /** Returns the command that must run the process. */
  List<String> prepareProcess() {
    setOffset(Duration.ZERO);
    return List.of(
        "env",
        // The dynamic linker expands $LIB.
        "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1",
        "FAKETIME_TIMESTAMP_FILE=" + getOffsetFile(),
        "FAKETIME_CACHE_DURATION=1",
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
        // With this workaround of libfaketime, the JVM's timed waits would return at once.
        "FAKETIME_FORCE_MONOTONIC_FIX=0");
  }

  private Path getOffsetFile() {
    return dataDirectory.resolve(processName + ".clock");
  }
}
