package io.wakeline.faults.cluster;

import com.sun.security.auth.module.UnixSystem;
import io.wakeline.local.CommandRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The network and mount namespaces of a child JVM. Every firewall rule and mount of the suite is
 * made through {@link #runCommand}, so none can affect the machine, and all end with that JVM.
 */
public final class PrivateNamespaces {
  /** The system property that identifies the namespaces of the parent JVM. */
  private static final String PARENT_PROPERTY = "wakeline.parentNamespaces";

  private PrivateNamespaces() {}

  /** Returns whether this machine and user can create the namespaces. */
  public static boolean isSupported() {
    return System.getProperty("os.name").equals("Linux") && new UnixSystem().getUid() == 0;
  }

  /** Returns whether this JVM was started by {@link #buildJavaCommand}. */
  public static boolean isEntered() {
    String parentIds = System.getProperty(PARENT_PROPERTY);
    return parentIds != null && readNamespaceIds().stream().noneMatch(parentIds::contains);
  }

  /**
   * Returns the command that runs {@code mainClass} with this JVM's options in new namespaces. They
   * have only a loopback interface, so nothing can be downloaded there.
   */
  public static List<String> buildJavaCommand(Class<?> mainClass, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "unshare",
                "--net",
                "--mount",
                "sh",
                "-c",
                "ip link set lo up && exec \"$@\"",
                "sh"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-D" + PARENT_PROPERTY + "=" + String.join(",", readNamespaceIds()));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    command.addAll(arguments);
    return command;
  }

  /** Runs {@code command} and returns its output. It is refused outside the namespaces. */
  static String runCommand(String... command) {
    if (!isEntered()) {
      throw new IllegalStateException(
          command[0] + " needs a topology whose needsPrivateNamespaces() is true");
    }
    CommandRunner.ProcessResult result = CommandRunner.run(Path.of("."), List.of(command));
    if (result.exitCode() != 0) {
      throw new IllegalStateException(String.join(" ", command) + " failed: " + result.output());
    }
    return result.output();
  }

  private static List<String> readNamespaceIds() {
    try {
      return List.of(
          Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString(),
          Files.readSymbolicLink(Path.of("/proc/self/ns/mnt")).toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
