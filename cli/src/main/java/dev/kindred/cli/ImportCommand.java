package dev.kindred.cli;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.cli.input.ImportOptions;
import dev.kindred.cli.input.Importer;
import dev.kindred.cli.input.Plan;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Load files, an export of Datastore or DynamoDB, or a DynamoDB table.",
      "Files are CSV, TSV, JSON, JSON Lines, YAML, DynamoDB JSON or Ion. All are checked before anything is written. It creates the store if need be."
    },
    footer = {
      "  kindred import orders.csv --kind Order --key id --index status,total",
      "  kindred import sales/ --kind Sale --dates dmy --rejects bad.jsonl",
      "  kindred import AWSDynamoDB/ --kind Order --key pk,sk",
      "  kindred import dynamodb://shop --plan > shop.yaml",
      "  kindred import dynamodb://shop --mapping shop.yaml --follow"
    })
final class ImportCommand extends Action {
  @Parameters(
      paramLabel = "SOURCE",
      arity = "1..*",
      description =
          "A file, perhaps in .gz; a folder; - for standard input; or dynamodb://TABLE?region=R.")
  List<String> names = new ArrayList<>();

  @Mixin ImportOptions options = new ImportOptions();

  @Option(
      names = "--index",
      paramLabel = "COLUMN",
      split = ",",
      description = "Also add the indexes to filter and sort by each of these.")
  List<String> indexed = new ArrayList<>();

  @Option(names = "--plan", description = "Write nothing, but print a draft of a mapping file.")
  boolean plan;

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description = "Add the rows that cannot be imported to this file, and import the others.")
  @Nullable Path rejectsFile;

  @Mixin LiveImport live = new LiveImport();

  @Mixin Consent consent = new Consent();

  ImportCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    boolean isTable = names.stream().anyMatch(name -> name.startsWith(LiveImport.SCHEME));
    if (isTable && (names.size() > 1 || !indexed.isEmpty())) {
      throw new InvalidInputException(
          "A table is imported by itself, and takes its indexes from --mapping");
    } else if (!isTable && live.isGiven()) {
      throw new InvalidInputException(
          "--follow, --until-idle, --restart, --rate and --workers are for a table, dynamodb://TABLE");
    }
    main.quietLogs();
    if (plan) {
      terminal.out().write(isTable ? live.plan(names.get(0), options, terminal) : planFiles());
      return Exit.OK;
    }
    try (Rejects rejects = rejectsFile == null ? null : new Rejects(rejectsFile)) {
      try {
        return isTable ? live.run(names.get(0), this, rejects) : importFiles(rejects);
      } finally {
        Optional.ofNullable(rejects).map(Rejects::summary).ifPresent(terminal::say);
      }
    }
  }

  private String planFiles() throws IOException {
    Plan draft = Plan.of(options, List.of(), terminal::say);
    try (Importer importer = new Importer(options, main.namespace, draft)) {
      importer.read(names, terminal.in());
    }
    return draft.draft(List.of());
  }

  private int importFiles(@Nullable Rejects rejects) throws IOException {
    try (Load load = new Load(terminal, null);
        Importer importer = new Importer(options, main.namespace, load)) {
      if (rejectsFile != null) {
        importer.leaveOut(rejectsFile);
      }
      load.rejectInto(rejects);
      importer.read(names, terminal.in());
      load.seal();
      if (load.kinds().isEmpty()) {
        Optional.ofNullable(rejects).ifPresent(Rejects::failIfAny);
        throw new InvalidInputException(
            (names.equals(List.of("-")) ? "standard input" : String.join(", ", names))
                + " has no rows to import. Nothing was written.");
      }
      requireIndexed(load);
      if (importer.infers()) {
        try (Store store = main.open()) {
          load.fit(store, importer::isInferred, importer.inferredKey());
        }
      }
      try (Store store = main.open(Schema.of(indexes(load), importer.schema()))) {
        long count = load.into(store, consent);
        if (rejects != null && count + load.deleted() == 0) {
          rejects.failIfAny();
        }
        terminal.say(
            "Imported "
                + Terminal.entities(count)
                + " into "
                + Selection.describe(load.kinds().stream().limit(1_000).toList())
                + (load.deleted() == 0
                    ? "."
                    : Text.format(", and applied %,d deletions.", load.deleted())));
      }
      if (load.keyless() > 0) {
        terminal.say(
            "Their ids were generated, so importing again adds them again. --key COLUMN takes ids from the file.");
      }
    }
    return Exit.OK;
  }

  private void requireIndexed(Load load) {
    for (String property : indexed) {
      if (load.types(property).isEmpty() && !property.contains(".")) {
        throw new InvalidInputException(
            "--index names " + property + ", but no row has a value under exactly that name");
      }
    }
  }

  private Schema indexes(Load load) {
    List<Index> indexes = new ArrayList<>();
    for (String property : indexed) {
      for (KindName kind : load.kinds()) {
        for (Index index : Index.builtIn(kind.kind(), property).indexes()) {
          // With the type known, "total > 10" means 10.0 rather than matching nothing.
          indexes.add(
              load.types(property).equals(Set.of(ValueType.DOUBLE))
                  ? index.typed(property, ValueType.DOUBLE)
                  : index);
        }
      }
    }
    return Schema.of(indexes);
  }
}
