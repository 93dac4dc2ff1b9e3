package io.wakeline.local;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds the command line of a server's JVM. */
final class JavaCommandBuilder {
  static final Path CURRENT_JAVA_HOME = Path.of(System.getProperty("java.home"));

  /** The JDK packages whose internals Cassandra, Pulsar or BookKeeper access. */
  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.base/java.io",
          "java.base/java.lang",
          "java.base/java.lang.reflect",
          "java.base/java.net",
          "java.base/java.nio",
          "java.base/java.util",
          "java.base/java.util.concurrent",
          "java.base/java.util.concurrent.atomic",
          "java.base/java.util.zip",
          "java.base/jdk.internal.misc",
          "java.base/jdk.internal.ref",
          "java.base/sun.net",
          "java.base/sun.nio.ch",
          "java.management/com.sun.jmx.remote.security",
          "java.management/sun.management",
          "java.rmi/sun.rmi.registry",
          "java.rmi/sun.rmi.server",
          "java.sql/java.sql",
          "jdk.management/com.sun.management.internal");

  private final List<String> commandLine = new ArrayList<>();
  private final List<String> classPath = new ArrayList<>();
  private final Path javaHome;

  JavaCommandBuilder(Path javaHome, JvmProfile jvmProfile) {
    this.javaHome = javaHome;
    commandLine.add(javaHome.resolve("bin/java").toString());
    commandLine.addAll(jvmProfile.getCompilerAndGcOptions());
    commandLine.addAll(jvmProfile.getServerHeapOptions());
    OPENED_PACKAGES.forEach(name -> commandLine.add("--add-opens=" + name + "=ALL-UNNAMED"));
  }

  /** Makes the server's child processes use its JDK when they run {@code java}. */
  JavaCommandBuilder addJavaToPath() {
    commandLine.addAll(
        0, List.of("env", "PATH=" + javaHome.resolve("bin") + ":" + System.getenv("PATH")));
    return this;
  }

  JavaCommandBuilder addClassDirectory(Path directory) {
    classPath.add(directory.toString());
    return this;
  }

  JavaCommandBuilder addProperty(String name, Object value) {
    commandLine.add("-D" + name + "=" + value);
    return this;
  }

  JavaCommandBuilder addOptions(List<String> options) {
    commandLine.addAll(options);
    return this;
  }

  List<String> build(Path libraryDirectory, String mainClass, List<String> arguments) {
    classPath.add(libraryDirectory + "/*");
    commandLine.addAll(List.of("-cp", String.join(":", classPath), mainClass));
    commandLine.addAll(arguments);
    return List.copyOf(commandLine);
  }
}
