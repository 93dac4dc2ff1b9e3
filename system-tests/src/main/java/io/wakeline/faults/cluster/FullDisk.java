package io.wakeline.faults.cluster;

import io.wakeline.local.RunningProcess;
import io.wakeline.local.ServerInstance;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Moves a directory of a running server to a file system without free space, until it is closed.
 */
public final class FullDisk implements AutoCloseable {
  private static final String FILLER_FILE = "filler";

  private final ServerInstance server;
  private final Path directory;

  public FullDisk(ServerInstance server, Path directory) {
    this.server = server;
    this.directory = directory;
    // The copy ends with the error that the disk is full.
    replaceFileSystem("mount -t tmpfs -o size=1m tmpfs \"$0\"", "cat /dev/zero >\"$0/$1\" || true");
  }

  @Override
  public void close() {
    replaceFileSystem(
        "rm \"$0/$1\" \"$0.copy/$1\"; umount --lazy \"$0\"; find \"$0\" -mindepth 1 -delete",
        "true");
  }

  /**
   * Runs shell commands before and after it copies the directory's files to the new file system.
   */
  private void replaceFileSystem(String mountScript, String finalScript) {
    String script =
        "cp -a \"$0\" \"$0.copy\"; %s; cp -a \"$0.copy/.\" \"$0\"; rm -r \"$0.copy\"; %s"
            .formatted(mountScript, finalScript);
    Optional<RunningProcess> process =
        server.isAlive() ? Optional.of(server.getProcess()) : Optional.empty();
    process.ifPresent(RunningProcess::suspend);
    try {
      PrivateNamespaces.runCommand("sh", "-ec", script, directory.toString(), FILLER_FILE);
    } finally {
      process.ifPresent(RunningProcess::resume);
    }
  }
}
