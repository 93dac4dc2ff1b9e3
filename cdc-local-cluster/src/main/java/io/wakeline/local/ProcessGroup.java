package io.wakeline.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A command and all processes that it starts, bound to the lifetime of this JVM.
 *
 * <p>A shell is the process group leader, and blocks on a pipe from this JVM. When this JVM exits
 * for any reason, including {@code kill -9}, the pipe closes and the shell kills the group. This
 * also kills connectors whose broker exited before them.
 */
public final class ProcessGroup {
  private static final String SUPERVISOR_SCRIPT =
      """
      log=$1; shift
      set -m
      ( "$@" </dev/null >>"$log" 2>&1 & echo $!; read -r _; kill -KILL 0 ) &
      set +m
      wait
      """;

  private final Process supervisor;
  private final Optional<RunningProcess> mainProcess;

  public ProcessGroup(List<String> command, Path directory, Path logFile) throws IOException {
    List<String> supervisedCommand =
        new ArrayList<>(List.of("bash", "-c", SUPERVISOR_SCRIPT, "guard", logFile.toString()));
    supervisedCommand.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(supervisedCommand)
            .directory(directory.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    // Pulsar starts connectors with the first "java" on the path.
    String javaBinDirectory = JavaCommandBuilder.CURRENT_JAVA_HOME.resolve("bin").toString();
    builder.environment().merge("PATH", javaBinDirectory, (path, prefix) -> prefix + ":" + path);
    supervisor = builder.start();
    String pid =
        new BufferedReader(new InputStreamReader(supervisor.getInputStream(), UTF_8)).readLine();
    if (pid == null) {
      throw new IOException("bash could not start " + command.get(0));
    }
    mainProcess = ProcessHandle.of(Long.parseLong(pid)).map(RunningProcess::new);
  }

  /**
   * Returns the command's own process followed by its descendants, or an empty list once the
   * command has exited.
   */
  List<RunningProcess> getProcesses() {
    return mainProcess.filter(process -> process.handle().isAlive()).stream()
        .flatMap(
            process ->
                Stream.concat(
                    Stream.of(process), process.handle().descendants().map(RunningProcess::new)))
        .toList();
  }

  public boolean isAlive() {
    return mainProcess.filter(process -> process.handle().isAlive()).isPresent();
  }

  public void kill() throws IOException {
    List<RunningProcess> processes = getProcesses();
    try {
      processes.forEach(member -> member.handle().destroyForcibly());
      processes.forEach(RunningProcess::kill);
    } finally {
      supervisor.getOutputStream().close();
    }
  }
}
