package dev.kindred.cli;

import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.cli.output.Outbound;
import dev.kindred.cli.output.Printer;
import dev.kindred.cli.transfer.Source;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Write kinds or a query's results to a file.",
      "JSON Lines keeps every type and the schema, for restore or import. CSV is for spreadsheets, plain JSON Lines for warehouses, and DynamoDB JSON for DynamoDB. Without a query or --kind, it takes the whole namespace."
    },
    footer = {
      "  kindred export --kind Order -o orders.csv",
      "  kindred export \"SELECT * FROM Order WHERE status = 'open'\" > open.jsonl"
    })
final class ExportCommand extends Action {
  enum Format {
    JSONL,
    CSV,
    PLAIN,
    DYNAMODB
  }

  @Mixin Selection selection = new Selection();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file, compressed if it ends in .gz. Default: standard output.")
  String output = "-";

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "jsonl, csv, plain or dynamodb. Default: csv for a file in .csv, else jsonl.")
  @Nullable Format format;

  @Mixin Consent consent = new Consent();

  ExportCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    Format chosen =
        format != null
            ? format
            : output.matches("(?is).*\\.csv(\\.gz)?") ? Format.CSV : Format.JSONL;
    try (Store store = main.open();
        Source source = new Source(store, Source.Snapshots.NEVER)) {
      List<Query> queries = selection.queries("export", main.namespace, store);
      Dump dump = new Dump(terminal, source, queries);
      Dump.Format writer =
          switch (chosen) {
            case JSONL -> dump.archive(Selection.schemaOf(queries, store), false, entity -> {});
            case CSV -> (entities, out) -> Printer.CSV.print(entities, List.of(Query.KEY), out);
            case PLAIN -> Outbound::plain;
            case DYNAMODB -> Outbound::dynamoDb;
          };
      terminal.say("Exported " + Terminal.entities(dump.to(output, writer, consent)) + ".");
    }
    return Exit.OK;
  }
}
