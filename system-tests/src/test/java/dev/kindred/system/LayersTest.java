package dev.kindred.system;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.core.importer.Locations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Which module may use which. A rule that matches no class fails, so none passes idly. */
class LayersTest {
  private static final String[] API = {
    "dev.kindred", "dev.kindred.spi..", "dev.kindred.internal.."
  };
  static final List<String> BACKENDS =
      Stream.of("inmemory", "sqlite", "datastore", "dynamodb", "spanner", "postgresql")
          .map(name -> "dev.kindred." + name + "..")
          .toList();

  private static final JavaClasses MAIN = importMainClasses();

  /** This module's dependencies, and the extensions, which a full build compiles before it. */
  private static JavaClasses importMainClasses() {
    Set<Location> locations = new HashSet<>(Locations.ofPackage("dev.kindred"));
    try (Stream<Path> extensions = Files.list(Path.of("..", "extensions"))) {
      extensions
          .map(module -> module.resolve("target/classes"))
          .filter(Files::isDirectory)
          .map(Location::of)
          .forEach(locations::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ClassFileImporter()
        .withImportOption(location -> !location.contains("/dev/kindred/system/"))
        .importLocations(locations);
  }

  @Test
  void theApiUsesNoCloudSdkAndNoOtherModule() {
    noClasses()
        .that()
        .resideInAnyPackage(API)
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.kindred..")
                .and(not(resideInAnyPackage(API)))
                .or(
                    resideInAnyPackage(
                        "com.google.cloud..",
                        "com.google.api..",
                        "com.google.auth..",
                        "com.google.protobuf..",
                        "io.grpc..",
                        "software.amazon..")))
        .check(MAIN);
  }

  /** Clones of one process image, as Lambda's SnapStart makes, share that generator's seed. */
  @Test
  void noStoredNonceComesFromThreadLocalRandom() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kindred.inmemory..")
        .should()
        .callMethod(ThreadLocalRandom.class, "nextLong")
        .check(MAIN);
  }

  @Test
  void onlyTheApiUsesItsInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackages(API)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.kindred.internal..")
        .check(MAIN);
  }

  @ParameterizedTest
  @FieldSource("BACKENDS")
  void aBackendUsesOnlyTheModelAndTheSpi(String backend) {
    noClasses()
        .that()
        .resideInAPackage(backend)
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.kindred..")
                .and(not(resideInAnyPackage("dev.kindred", "dev.kindred.spi..", backend))))
        .check(MAIN);
  }

  @ParameterizedTest
  @FieldSource("BACKENDS")
  void onlyTheCommandLineUsesABackend(String backend) {
    noClasses()
        .that()
        .resideOutsideOfPackages(backend, "dev.kindred.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(backend)
        .check(MAIN);
  }

  @ParameterizedTest
  @CsvSource({
    "sqlite, org.sqlite..",
    "dynamodb, software.amazon..",
    "datastore, com.google..datastore..",
    "postgresql, org.postgresql..",
    "spanner, com.google..spanner.."
  })
  void onlyItsOwnBackendUsesAnSdk(String backend, String sdk) {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.kindred." + backend + "..")
        .and() // A strict test server reads its service's messages, an optional dependency.
        .haveNameNotMatching("dev\\.kindred\\.testing\\.Strict.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(sdk)
        .check(MAIN);
  }

  @Test
  void theTestServersUseNoOtherModule() {
    String testing = "dev.kindred.testing..";
    noClasses()
        .that()
        .resideInAPackage(testing)
        .should()
        .dependOnClassesThat(resideInAPackage("dev.kindred..").and(not(resideInAPackage(testing))))
        .check(MAIN);
  }

  @Test
  void theReferenceModelUsesNothingOfTheSpi() {
    noClasses()
        .that()
        .haveNameMatching(".*\\.conformance\\.ReferenceModel.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.kindred.spi..")
        .check(MAIN);
  }

  @Test
  void theSpiUsesNoInternals() {
    noClasses()
        .that()
        .resideInAPackage("dev.kindred.spi..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.kindred.internal..")
        .check(MAIN);
  }

  @Test
  void thePackagesOfTheCommandLineFormNoCycle() {
    slices().matching("dev.kindred.cli.(*)..").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void theBackendContractStaysSmall() {
    assertThat(MAIN.getPackage("dev.kindred.spi").getClasses())
        .filteredOn(type -> !type.isArray())
        .filteredOn(
            type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
        .hasSizeBetween(1, 24);
  }
}
