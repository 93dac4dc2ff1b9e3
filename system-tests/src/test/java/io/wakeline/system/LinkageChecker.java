package io.wakeline.system;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Finds the linkage errors that a connector would have in a host with given jars, without loading a
 * class: a missing class or member, and an abstract method that the connector does not implement.
 */
final class LinkageChecker {
  private static final Pattern HOST_CLASS_NAME =
      Pattern.compile("org/(apache/pulsar|apache/logging|slf4j)/.*");
  private static final Pattern CONNECTOR_CLASS_NAME = Pattern.compile("io/wakeline/(?!shaded/).*");

  private static final int CLASS_TAG = 7;
  private static final Set<Integer> MEMBER_REFERENCE_TAGS = Set.of(9, 10, 11);

  /** A member is its name followed by its descriptor. */
  private record ClassDeclaration(
      List<String> supertypes, Set<String> concreteMembers, Set<String> abstractMembers) {}

  private final Map<String, ClassReader> classesByName = new HashMap<>();
  private final Map<String, ClassDeclaration> declarationsByName = new HashMap<>();

  /** Reads the host's jars and the connector's NAR. */
  LinkageChecker(List<Path> archives) throws IOException {
    for (Path archive : archives) {
      try (InputStream in = Files.newInputStream(archive)) {
        readArchive(new ZipInputStream(in));
      }
    }
  }

  /** Returns each missing class, and each missing or unimplemented member as {@code owner.name}. */
  Set<String> findErrors() {
    Set<String> errors = new TreeSet<>();
    classesByName.forEach(
        (name, reader) -> {
          if (CONNECTOR_CLASS_NAME.matcher(name).matches()) {
            checkReferences(reader, errors);
            checkImplementation(reader, errors);
          }
        });
    return errors;
  }

  private void readArchive(ZipInputStream archive) throws IOException {
    for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
      String name = entry.getName();
      if (name.endsWith(".jar")) {
        readArchive(new ZipInputStream(archive));
      } else if (name.endsWith(".class")
          && (HOST_CLASS_NAME.matcher(name).matches()
              || CONNECTOR_CLASS_NAME.matcher(name).matches())) {
        ClassReader reader = new ClassReader(archive.readAllBytes());
        classesByName.putIfAbsent(reader.getClassName(), reader);
      }
    }
  }

  /** The constant pool has every reference of a class, including its method references. */
  private void checkReferences(ClassReader reader, Set<String> errors) {
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int index = 1; index < reader.getItemCount(); index++) {
      int offset = reader.getItem(index);
      int tag = offset == 0 ? 0 : reader.readByte(offset - 1);
      if (tag == CLASS_TAG) {
        String name = reader.readUTF8(offset, buffer);
        if (HOST_CLASS_NAME.matcher(name).matches() && !classesByName.containsKey(name)) {
          errors.add(name);
        }
      } else if (MEMBER_REFERENCE_TAGS.contains(tag)) {
        String owner = reader.readClass(offset, buffer);
        int nameAndTypeOffset = reader.getItem(reader.readUnsignedShort(offset + 2));
        String name = reader.readUTF8(nameAndTypeOffset, buffer);
        String member = name + reader.readUTF8(nameAndTypeOffset + 2, buffer);
        if (HOST_CLASS_NAME.matcher(owner).matches()
            && listHierarchy(owner)
                .noneMatch(
                    type ->
                        type.concreteMembers().contains(member)
                            || type.abstractMembers().contains(member))) {
          errors.add(owner + "." + name);
        }
      }
    }
  }

  private void checkImplementation(ClassReader reader, Set<String> errors) {
    if ((reader.getAccess() & Opcodes.ACC_ABSTRACT) != 0) {
      return;
    }
    List<ClassDeclaration> hierarchy = listHierarchy(reader.getClassName()).toList();
    hierarchy.stream()
        .flatMap(type -> type.abstractMembers().stream())
        .filter(member -> hierarchy.stream().noneMatch(t -> t.concreteMembers().contains(member)))
        .forEach(member -> errors.add(reader.getClassName() + "." + member));
  }

  private Stream<ClassDeclaration> listHierarchy(String name) {
    ClassDeclaration declaration = declarationsByName.computeIfAbsent(name, this::readDeclaration);
    return Stream.concat(
        Stream.of(declaration), declaration.supertypes().stream().flatMap(this::listHierarchy));
  }

  /** A class that is neither in the archives nor in the JDK has no members. */
  private ClassDeclaration readDeclaration(String name) {
    ClassDeclaration declaration =
        new ClassDeclaration(new ArrayList<>(), new HashSet<>(), new HashSet<>());
    ClassReader reader = name.startsWith("java/") ? readJdkClass(name) : classesByName.get(name);
    if (reader != null) {
      Stream.ofNullable(reader.getSuperName()).forEach(declaration.supertypes()::add);
      declaration.supertypes().addAll(List.of(reader.getInterfaces()));
      reader.accept(new MemberCollector(declaration), ClassReader.SKIP_CODE);
    }
    return declaration;
  }

  private static ClassReader readJdkClass(String name) {
    try {
      return new ClassReader(name);
    } catch (IOException e) {
      throw new IllegalStateException("The JDK has no class " + name, e);
    }
  }

  private static final class MemberCollector extends ClassVisitor {
    private final ClassDeclaration declaration;

    MemberCollector(ClassDeclaration declaration) {
      super(Opcodes.ASM9);
      this.declaration = declaration;
    }

    @Override
    public FieldVisitor visitField(
        int access, String name, String descriptor, String signature, Object value) {
      declaration.concreteMembers().add(name + descriptor);
      return null;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      boolean isAbstract = (access & Opcodes.ACC_ABSTRACT) != 0;
      (isAbstract ? declaration.abstractMembers() : declaration.concreteMembers())
          .add(name + descriptor);
      return null;
    }
  }
}
