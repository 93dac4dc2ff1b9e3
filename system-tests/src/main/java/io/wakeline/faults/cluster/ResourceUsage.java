package io.wakeline.faults.cluster;

import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The resources that a JVM holds. */
public record ResourceUsage(long liveHeapBytes, long threadCount, long fileDescriptorCount) {
  private static final Pattern LIVE_BYTES = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

  /** Runs a full garbage collection in {@code process}, and measures it. This needs Linux. */
  public static ResourceUsage from(RunningProcess process) throws IOException {
    long liveHeapBytes = measureLiveHeapBytes(process);
    try (Stream<Path> fileDescriptors =
        Files.list(Path.of("/proc/" + process.handle().pid() + "/fd"))) {
      return new ResourceUsage(liveHeapBytes, countThreads(process), fileDescriptors.count());
    }
  }

  public static long measureLiveHeapBytes(RunningProcess process) {
    // The histogram is taken after a full collection.
    String histogram = process.runJcmd("GC.class_histogram");
    Matcher matcher = LIVE_BYTES.matcher(histogram);
    if (!matcher.find()) {
      throw new IllegalStateException("Expected a histogram from jcmd, but got: " + histogram);
    }
    return Long.parseLong(matcher.group(1));
  }

  public static long countThreads(RunningProcess process) {
    return process.runJcmd("Thread.print").lines().filter(line -> line.startsWith("\"")).count();
  }
}
