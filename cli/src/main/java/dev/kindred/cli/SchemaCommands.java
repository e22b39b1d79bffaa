package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.SchemaDiff;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.cli.output.Printer;
import dev.kindred.postgresql.PostgresqlBackend;
import dev.kindred.postgresql.PostgresqlView;
import dev.kindred.spanner.SpannerBackend;
import dev.kindred.spanner.SpannerView;
import dev.kindred.spi.StoreUrl;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Apply, show and compare schema files.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kindred schema apply index.yaml",
      "  kindred schema show --format index-yaml > index.yaml",
      "  kindred schema diff datastore-indexes.xml"
    })
final class SchemaCommands {
  private static final String FILE =
      "A Kindred schema file, an index.yaml or a datastore-indexes.xml.";

  private final Main main;
  private final Terminal terminal;

  SchemaCommands(Main main) {
    this.main = main;
    this.terminal = main.terminal;
  }

  @Command(description = "Create the store, and build what the file declares. It drops nothing.")
  void apply(@Parameters(paramLabel = "FILE", description = FILE) Path file, @Mixin Pace pace) {
    apply(main, SchemaFiles.read(file), pace);
  }

  static void apply(Main main, Schema schema, Pace pace) {
    try (Store store = main.open(schema)) {
      if (!store.admin().toolkit().traits().fenced()) {
        main.terminal.say(
            "A change first waits until every process has seen it, by default for 30 seconds.");
      }
      pace.applySchema(main.terminal, store);
      int count = schema.indexes().size();
      main.terminal.say(count == 1 ? "The index is ready." : count + " indexes are ready.");
    }
  }

  @Command(description = "Print the store's schema.")
  void show(
      @Option(
              names = "--format",
              paramLabel = "FORMAT",
              defaultValue = "yaml",
              description =
                  "yaml (the default), index-yaml (to deploy to Datastore), spanner-ddl, postgresql-views or java.")
          String format) {
    try (Store store = main.open()) {
      Schema schema = store.admin().storedSchema();
      String text =
          switch (format.toLowerCase(Locale.ROOT)) {
            case "yaml" -> SchemaFiles.toYaml(schema);
            case "index-yaml", "index.yaml" -> SchemaFiles.toIndexYaml(schema);
            case "spanner-ddl" ->
                sql(store, SpannerBackend.ddl(), sample -> SpannerView.like(sample).ddl());
            case "postgresql-views" ->
                sql(store, List.of(), sample -> PostgresqlView.like(sample).ddl(sqlSchema()));
            case "java" -> schema.toString();
            default ->
                throw new InvalidInputException(
                    "--format takes yaml, index-yaml, spanner-ddl, postgresql-views or java");
          };
      terminal.print(text.stripTrailing());
    }
  }

  private String sqlSchema() {
    return StoreUrl.parse(main.url).parameter("schema").orElse(PostgresqlBackend.DEFAULT_SCHEMA);
  }

  /** The tables, which no schema changes, and a view of each kind after its first entity. */
  private String sql(Store store, List<String> tables, Function<Entity, String> view) {
    List<String> statements = new ArrayList<>(tables);
    for (String kind : store.admin().kinds(main.namespace)) {
      store
          .list(Query.of(kind).inNamespace(main.namespace).limit(1))
          .forEach(sample -> statements.add(view.apply(sample)));
    }
    return statements.stream()
        .map(statement -> statement.strip() + ";\n")
        .collect(Collectors.joining("\n"));
  }

  @Command(
      description =
          "Compare the store with a file: + is missing, ~ is unfinished, - is only in the store. Exits with 6 if they differ.")
  int diff(@Parameters(paramLabel = "FILE", description = FILE) Path file) {
    try (Store store = main.open(SchemaFiles.read(file))) {
      SchemaDiff diff = store.admin().diff();
      print("+ ", diff.missing());
      print("~ ", diff.unfinished());
      print("- ", diff.undeclared());
      if (diff.isApplied() && diff.undeclared().equals(Schema.of())) {
        terminal.say("The store has exactly this schema.");
        return Exit.OK;
      }
      return Exit.DIFFERENT;
    }
  }

  private void print(String mark, Schema schema) {
    schema.explicitIndexes().forEach(index -> terminal.print(mark + IndexSpec.describe(index)));
    schema.rules().forEach(rule -> terminal.print(mark + Printer.harmless(rule.toString())));
    schema
        .guardedKinds()
        .forEach(kind -> terminal.print(mark + "guarded " + Printer.harmless(kind)));
    schema.sharedKinds().forEach(kind -> terminal.print(mark + "shared " + Printer.harmless(kind)));
  }
}
