package io.wakeline.local;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Operations on files and directory trees. */
final class Directories {
  private Directories() {}

  static void requireBuilt(Path artifact) {
    if (!Files.isRegularFile(artifact)) {
      throw new LocalClusterException(
          artifact + " is missing. Build it with: mvn package -DskipTests");
    }
  }

  /** Returns {@code directory} and all its descendants, parents first. */
  static List<Path> listRecursively(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.toList();
    }
  }

  /** Extracts one {@code directory} of {@code zipFile} into {@code targetDirectory}. */
  static void unzipDirectory(Path zipFile, String directory, Path targetDirectory)
      throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(zipFile)) {
      PathUtils.copyDirectory(archive.getPath(directory), targetDirectory);
    }
  }

  /** Copies a {@code resource} of this package into {@code directory}, under the same name. */
  static Path extractResource(String resource, Path directory) throws IOException {
    return copyResource(resource, directory.resolve(resource));
  }

  /**
   * Copies a class of this module that has no nested classes into the class path {@code directory}.
   */
  static void extractClass(String className, Path directory) throws IOException {
    String resource = className.replace('.', '/') + ".class";
    copyResource("/" + resource, directory.resolve(resource));
  }

  private static Path copyResource(String resource, Path file) throws IOException {
    Files.createDirectories(file.getParent());
    try (InputStream in = Objects.requireNonNull(Directories.class.getResourceAsStream(resource))) {
      Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING);
    }
    return file;
  }
}
