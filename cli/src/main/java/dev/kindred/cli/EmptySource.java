package dev.kindred.cli;

import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.spi.KindName;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Option;

/** The question before reading a store that holds nothing, as a mistyped Datastore project does. */
final class EmptySource {
  @Option(
      names = "--allow-empty",
      description = "Do not ask if there is nothing to read. --yes does not answer that.")
  boolean allowed;

  /**
   * Returns only if the queries have a result, the schema declares something, or the user agrees.
   */
  void ask(Terminal terminal, Store store, List<Query> queries, Schema schema) throws IOException {
    ask(
        terminal,
        "The source has no entity to read and no schema. Is its URL or namespace mistyped?",
        () ->
            schema.equals(Schema.of())
                && queries.stream()
                    .filter(query -> Contents.isData(new KindName(query.namespace(), query.kind())))
                    .allMatch(query -> store.list(query.keysOnly().limit(1)).isEmpty()));
  }

  /** Returns only if the source is not empty, or the user agrees. */
  void ask(Terminal terminal, String question, BooleanSupplier isEmpty) throws IOException {
    if (!allowed && isEmpty.getAsBoolean()) {
      Consent.ask(terminal, question, "--allow-empty");
    }
  }
}
