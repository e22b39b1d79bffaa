package dev.kindred.cli;

import dev.kindred.BulkOptions;
import dev.kindred.InvalidInputException;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.migration.MigrationOptions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every step of a migration. */
final class Move {
  @Option(
      names = "--to",
      paramLabel = "URL",
      required = true,
      description = "The target. --store stays the source, also after the cutover.")
  String target = "";

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description =
          "The group of kinds. Default: all, which is every kind that no earlier group took.")
  String group = "all";

  @Mixin Pace pace = new Pace();

  MigrationOptions options = MigrationOptions.defaults();

  Migration open(Main main, BulkOptions bulk) {
    if (!main.namespace.isEmpty()) {
      throw new InvalidInputException(
          "A migration moves kinds in every namespace, so it takes no --namespace");
    }

    main.quietLogs();
    return Migration.open(main.url, target, options.bulk(bulk));
  }

  /** The kinds of a new group. */
  static final class Members {
    @Option(
        names = "--kind",
        paramLabel = "KIND",
        description = "A kind of the group that --group names. Repeatable.")
    List<String> kinds = new ArrayList<>();

    @Option(
        names = "--system-kind",
        paramLabel = "KIND",
        description = "A kind of Kindred's own, such as a task queue, that moves with it.")
    List<String> systemKinds = new ArrayList<>();

    KindGroup of(Move move) {
      if (move.group.equals("all") != kinds.isEmpty()
          || (kinds.isEmpty() && !systemKinds.isEmpty())) {
        throw new InvalidInputException(
            "To move some kinds, give both --group NAME and --kind. To move all, give neither.");
      }
      return kinds.isEmpty()
          ? KindGroup.all()
          : KindGroup.of(move.group, kinds.toArray(String[]::new))
              .withSystemKinds(systemKinds.toArray(String[]::new));
    }
  }
}
