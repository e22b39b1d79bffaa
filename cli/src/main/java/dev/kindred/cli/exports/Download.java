package dev.kindred.cli.exports;

import dev.kindred.InvalidInputException;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * What lies in a folder: exports, or else plain files.
 *
 * @param changes the parts in the folder that incremental exports share
 * @param files those that belong to no export, sorted by path
 */
public record Download(
    List<Path> datastore, List<Path> dynamoDb, List<Path> changes, List<Path> files) {
  /** Looks through a folder and those below it, or at one file. Hidden files are left out. */
  public static Download at(Path path) throws IOException {
    List<Path> all;
    try (Stream<Path> walk = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      all =
          walk.filter(Files::isRegularFile)
              .filter(file -> !isHidden(path.relativize(file)))
              .sorted()
              .toList();
    }
    List<Path> datastore = named(all, name -> name.endsWith(DatastoreExport.OVERALL));
    List<Path> dynamoDb = named(all, DynamoExport.SUMMARY::equals);
    for (Path part :
        named(all, name -> name.equals(DynamoExport.FILES) || name.equals("_started"))) {
      Damage.require(part.resolveSibling(DynamoExport.SUMMARY));
    }
    for (Path part : named(all, name -> name.matches("output-\\d+|.*\\.export_metadata"))) {
      if (!isBelow(part, datastore)) {
        throw new InvalidInputException(
            part
                + " is a part of a Datastore export. Import the folder that holds its NAME"
                + DatastoreExport.OVERALL
                + ", which tells whether all parts are there.");
      }
    }
    List<Path> shared =
        dynamoDb.stream().map(summary -> summary.resolveSibling("../data").normalize()).toList();
    Set<Path> changes =
        named(all, name -> name.endsWith(".json.gz") || name.endsWith(".ion.gz")).stream()
            .filter(file -> shared.stream().anyMatch(file.normalize()::startsWith))
            .collect(Collectors.toCollection(TreeSet::new));
    return new Download(
        datastore,
        dynamoDb,
        List.copyOf(changes),
        all.stream()
            .filter(file -> !isBelow(file, datastore) && !isBelow(file, dynamoDb))
            .filter(file -> !changes.contains(file))
            .toList());
  }

  private static boolean isHidden(Path relative) {
    return StreamSupport.stream(relative.spliterator(), false)
        .anyMatch(step -> step.toString().startsWith(".") || step.toString().equals("__MACOSX"));
  }

  private static boolean isBelow(Path file, List<Path> manifests) {
    return manifests.stream()
        .anyMatch(
            manifest -> file.toAbsolutePath().startsWith(manifest.toAbsolutePath().getParent()));
  }

  private static List<Path> named(List<Path> files, Predicate<String> test) {
    return files.stream().filter(file -> test.test(String.valueOf(file.getFileName()))).toList();
  }
}
