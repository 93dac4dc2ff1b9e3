package io.wakeline.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Enforces the allowed dependencies between modules, and between the packages within them. */
class ArchitectureTest {
  private static final Map<String, Set<String>> ALLOWED_DEPENDENCIES =
      Map.ofEntries(
          Map.entry("row-function", Set.of("cdc-common", "cdc-runtime", "avro-schema")),
          Map.entry("cdc-common", Set.of()),
          Map.entry("avro-schema", Set.of()),
          Map.entry("cdc-local-cluster", Set.of("cdc-common")),
          Map.entry("cdc-runtime", Set.of("cdc-common")),
          Map.entry("cdc-agent", Set.of("cdc-common")),
          Map.entry("cdc-cassandra", Set.of("cdc-common", "cdc-runtime", "avro-schema")),
          Map.entry(
              "dedup-function",
              Set.of("cdc-common", "cdc-runtime", "avro-schema", "cdc-cassandra")),
          Map.entry("cdc-source-nar", Set.of("cdc-common", "cdc-runtime", "dedup-function")),
          Map.entry("es-sink", Set.of("cdc-common", "cdc-runtime", "avro-schema")),
          Map.entry(
              "cdc-cli",
              Set.of(
                  "cdc-common",
                  "cdc-runtime",
                  "avro-schema",
                  "cdc-cassandra",
                  "dedup-function",
                  "es-sink",
                  "cdc-local-cluster")));

  private static final JavaClasses PRODUCTION_CLASSES =
      new ClassFileImporter()
          .importPaths(
              ALLOWED_DEPENDENCIES.keySet().stream()
                  .map(module -> Path.of("..", module, "target", "classes"))
                  .toList());

  @Test
  void modulesHaveOnlyAllowedDependencies() {
    Map<String, Set<String>> dependenciesByModule =
        PRODUCTION_CLASSES.stream()
            .collect(
                Collectors.groupingBy(
                    ArchitectureTest::getModuleName,
                    Collectors.flatMapping(
                        type ->
                            type.getDirectDependenciesFromSelf().stream()
                                .map(
                                    dependency ->
                                        dependency.getTargetClass().getBaseComponentType())
                                .filter(target -> PRODUCTION_CLASSES.contain(target.getName()))
                                .map(ArchitectureTest::getModuleName)
                                .filter(target -> !target.equals(getModuleName(type))),
                        Collectors.toSet())));
    assertThat(dependenciesByModule).containsOnlyKeys(ALLOWED_DEPENDENCIES.keySet());
    dependenciesByModule.forEach(
        (module, dependencies) ->
            assertThat(ALLOWED_DEPENDENCIES.get(module)).as(module).containsAll(dependencies));
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.wakeline.(**)").should().beFreeOfCycles().check(PRODUCTION_CLASSES);
  }

  @Test
  void engineStagesDependOnlyOnLowerStages() {
    List<String> stages = List.of("spi", "dedup", "expiry", "emit", "snapshot", "reselect", "task");
    for (int i = 0; i < stages.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage("io.wakeline.engine." + stages.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              stages.stream()
                  .skip(i + 1L)
                  .map(later -> "io.wakeline.engine." + later)
                  .toArray(String[]::new))
          .check(PRODUCTION_CLASSES);
    }
  }

  @Test
  void cliServicesDoNotDependOnEachOther() {
    slices()
        .matching("io.wakeline.admin.(plan|doctor|rewind|verify)")
        .should()
        .notDependOnEachOther()
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void adminServicesHaveNoTerminalCode() {
    noClasses()
        .that()
        .resideInAPackage("io.wakeline.admin..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.wakeline.cli..", "picocli..", "io.wakeline.console..", "org.eclipse.jetty..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(PrintWriter.class, PrintStream.class)
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void consoleAccessesServersOnlyThroughAdminServices() {
    noClasses()
        .that()
        .resideInAPackage("io.wakeline.console..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.wakeline.cli..",
            "io.wakeline.engine..",
            "io.wakeline.sink.elasticsearch..",
            "io.wakeline.cassandra..",
            "com.datastax..",
            "org.apache.pulsar..")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void adminServicesDoNotUseTheCompositionRoot() {
    noClasses()
        .that()
        .resideInAPackage("io.wakeline.admin.*..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.wakeline.admin")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void cliUsesOnlyTheConnectorsAdminPackages() {
    noClasses()
        .that()
        .resideInAnyPackage("io.wakeline.admin..", "io.wakeline.cli..")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "io.wakeline.engine..",
                    "io.wakeline.sink..",
                    "co.elastic..",
                    "org.elasticsearch..")
                .and(
                    JavaClass.Predicates.resideOutsideOfPackages(
                        "io.wakeline.engine.config",
                        "io.wakeline.sink.spi",
                        "io.wakeline.sink.elasticsearch.config",
                        "io.wakeline.sink.elasticsearch.admin")))
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void onlyTheDemoUsesTheLocalCluster() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.wakeline.cli.demo", "io.wakeline.local..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.wakeline.local..")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void engineCoreAccessesServersOnlyThroughSpi() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..engine.dedup",
            "..engine.reselect",
            "..engine.emit",
            "..engine.expiry",
            "..engine.snapshot",
            "..engine.changestream",
            "..engine.task")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.pulsar..", "com.datastax..", "..cassandra.client", "..engine.pulsar")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void sinkTasksAccessServersOnlyThroughSpi() {
    noClasses()
        .that()
        .resideInAnyPackage("io.wakeline.sink.task", "io.wakeline.sink.spi")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.wakeline.sink.elasticsearch..",
            "io.wakeline.sink.pulsar",
            "co.elastic..",
            "org.elasticsearch..",
            "org.apache.http..",
            "org.apache.pulsar..")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void rowTasksAccessServersOnlyThroughSpi() {
    noClasses()
        .that()
        .resideInAnyPackage("io.wakeline.rows.task", "io.wakeline.rows.spi")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.wakeline.rows.pulsar", "org.rocksdb..", "org.apache.pulsar..")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void onlyAgentAdapterDependsOnCassandraInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.wakeline.agent.cassandra")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.cassandra..")
        .check(PRODUCTION_CLASSES);
  }

  /**
   * The adapter's times are intervals, or offsets from the nodes' clocks. An adjustment of the
   * local wall clock would distort both.
   */
  @Test
  void cassandraClientDoesNotUseWallClock() {
    noClasses()
        .that()
        .resideInAPackage("io.wakeline.cassandra.client")
        .should()
        .callMethod(Clock.class, "systemUTC")
        .check(PRODUCTION_CLASSES);
  }

  /** The generator runs at build time, and reads only the settings classes of this project. */
  @Test
  void onlyPulsarInternalsUsesReflectionOutsideTheAgentAdapter() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.wakeline.agent.cassandra")
        .and()
        .doNotHaveSimpleName("ConnectorConfigGenerator")
        .and()
        .haveNameNotMatching("io\\.wakeline\\.runtime\\.pulsar\\.PulsarInternals(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Field.class, Method.class, Constructor.class)
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void onlyEntryPointsAndAdaptersUsePulsarsContexts() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "..runtime.functions",
            "..engine.function",
            "..rows.function",
            "io.wakeline.source",
            "io.wakeline.sink",
            "..sink.pulsar")
        .should()
        .dependOnClassesThat()
        .areAssignableTo("org.apache.pulsar.functions.api.BaseContext")
        .check(PRODUCTION_CLASSES);
  }

  @Test
  void topLevelClassesHaveUniqueSimpleNames() {
    assertThat(
            PRODUCTION_CLASSES.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void staticFieldsAreFinal() {
    fields().that().areStatic().should().beFinal().check(PRODUCTION_CLASSES);
  }

  private static String getModuleName(JavaClass type) {
    String path = type.getSource().orElseThrow().getUri().getPath();
    return path.replaceFirst(".*/([^/]+)/target/classes/.*", "$1");
  }
}
