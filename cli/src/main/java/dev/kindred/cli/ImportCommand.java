package dev.kindred.cli;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.ImportOptions;
import dev.kindred.cli.input.Importer;
import dev.kindred.spi.KindName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Load a CSV, TSV, JSON, JSON Lines, YAML or DynamoDB JSON file.",
      "The whole file is checked before anything is written. It creates the store if need be."
    },
    footer = {
      "  kindred import orders.csv --kind Order --key id --index status,total",
      "  kindred import export.json.gz --kind Order --key pk,sk",
      "  kindred import sales.csv --dates dmy --type zip=string --missing N/A"
    })
final class ImportCommand extends Action {
  @Parameters(
      paramLabel = "FILE",
      description = "The file, perhaps in .gz, or - for standard input.")
  String name = "";

  @Mixin ImportOptions options = new ImportOptions();

  @Option(
      names = "--index",
      paramLabel = "COLUMN",
      split = ",",
      description = "Also add the indexes to filter and sort by each of these.")
  List<String> indexed = new ArrayList<>();

  @Mixin Consent consent = new Consent();

  ImportCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    try (TextFile file = TextFile.open(name, terminal.in(), options.encoding());
        Load load = new Load(terminal, file)) {
      indexed.forEach(load::watch);
      Importer.read(file, options, main.namespace, load);
      load.seal();
      if (load.kinds().isEmpty()) {
        throw new InvalidInputException(file.name() + " has no rows. Nothing was written.");
      }
      try (Store store = main.open(indexes(load))) {
        long count = load.into(store, consent);
        terminal.say(
            "Imported "
                + Terminal.entities(count)
                + " into "
                + Selection.describe(load.kinds().stream().limit(1_000).toList())
                + ".");
      }
      if (load.keyless() > 0) {
        terminal.say(
            "Their ids were generated, so importing again adds them again. --key COLUMN takes ids from the file.");
      }
    }
    return Exit.OK;
  }

  private Schema indexes(Load load) {
    List<Index> indexes = new ArrayList<>();
    for (String property : indexed) {
      Set<ValueType> types = load.watch(property);
      if (types.isEmpty() && !property.contains(".")) {
        throw new InvalidInputException(
            "--index names " + property + ", but no row has a value under exactly that name");
      }
      for (KindName kind : load.kinds()) {
        for (Index index : Index.builtIn(kind.kind(), property).indexes()) {
          // With the type known, "total > 10" means 10.0 rather than matching nothing.
          indexes.add(
              types.equals(Set.of(ValueType.DOUBLE))
                  ? index.typed(property, ValueType.DOUBLE)
                  : index);
        }
      }
    }
    return Schema.of(indexes);
  }
}
