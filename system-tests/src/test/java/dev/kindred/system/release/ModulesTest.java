package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Store;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.sqlite.SqliteBackend;
import dev.kindred.system.Backends;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The published jars are Java modules. All other tests run on the class path. */
class ModulesTest {
  private static final Path ROOT = Path.of("..");

  private static final String APPLICATION =
      """
      package shop;

      import dev.kindred.*;

      public class Main {
        record Note(@Id long id, String text) {}

        public static void main(String[] arguments) {
          %s
          try (Store store = Store.open("mem:", schema)) {
            Repository<Note> notes = store.repository(Note.class);
            System.out.println(notes.get(notes.put(new Note(1, "mapped"))).orElseThrow());
          }
          System.out.println("in " + Store.class.getModule());
        }
      }
      """;

  @TempDir Path folder;

  static Stream<Path> published() throws IOException {
    String bom = Files.readString(ROOT.resolve("bom/pom.xml"));
    List<Path> modules = new ArrayList<>();
    for (String module : matches("<module>(.*)</module>", ROOT.resolve("pom.xml"))) {
      String artifact =
          matches("(?m)^  (<artifactId>.*)", ROOT.resolve(module).resolve("pom.xml")).get(0);
      if (!module.equals("bom") && bom.contains(artifact)) {
        modules.add(ROOT.resolve(module));
      }
    }
    return modules.stream();
  }

  @ParameterizedTest
  @MethodSource("published")
  void aJarHasANameAndOffersWhatItDoesOnTheClassPath(Path module) throws IOException {
    Path sources = module.resolve("src/main/java");
    Path descriptor = sources.resolve("module-info.java");
    if (!Files.exists(descriptor)) {
      assertThat(module.resolve("pom.xml")).content().contains("<module.name>dev.kindred.");
      return;
    }
    try (Stream<Path> files = Files.walk(sources.resolve("dev"))) {
      assertThat(matches("exports (.*);", descriptor))
          .hasSameElementsAs(
              files
                  .filter(Files::isRegularFile)
                  .map(
                      file ->
                          sources
                              .relativize(file.getParent())
                              .toString()
                              .replace(File.separatorChar, '.'))
                  .filter(name -> !name.contains(".internal"))
                  .toList());
    }
    Path providers =
        module.resolve("src/main/resources/META-INF/services/dev.kindred.spi.BackendProvider");
    if (Files.exists(providers)) {
      assertThat(descriptor).content().contains(Files.readAllLines(providers));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "SQLITE"})
  @EnabledIfSystemProperty(
      named = "basedir",
      matches = ".+",
      disabledReason = "It needs the module-info classes that Maven builds")
  void theReadmeRunsOnTheModulePath(Backends backend) throws Exception {
    String example = matches("(?s)```java\n(.*?)```", ROOT.resolve("README.md")).get(0);
    Path main = folder.resolve("Main.java");
    Files.writeString(
        main,
        APPLICATION.formatted(
            example.replace("mem:", backend.emptyUrl(folder).replace('\\', '/'))));
    Path descriptor = folder.resolve("module-info.java");
    Files.writeString(
        descriptor, "module shop { requires dev.kindred; opens shop to dev.kindred; }");
    List<String> path = new ArrayList<>();
    for (Class<?> type :
        List.of(Store.class, InMemoryBackend.class, SqliteBackend.class, org.sqlite.JDBC.class)) {
      path.add(
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    String modules = String.join(File.pathSeparator, path);
    Path classes = folder.resolve("classes");
    Jvm.javac(List.of(main, descriptor), "-p", modules, "-d", classes.toString());

    assertThat(new Jvm(modules + File.pathSeparator + classes, folder).runModule("shop/shop.Main"))
        .contains(
            "{status=\"open\", total=1300}", "Note[id=1, text=mapped]", "in module dev.kindred");
  }

  private static List<String> matches(String pattern, Path file) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
