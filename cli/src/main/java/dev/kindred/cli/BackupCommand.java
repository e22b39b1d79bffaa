package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.Source;
import dev.kindred.spi.Catalog;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Write the whole store, with its schema, to one file.",
      "It is a snapshot where the store has them, and says so if it is not."
    },
    footer = "  kindred backup shop.jsonl.gz --store datastore://shop")
final class BackupCommand extends Action {
  @Parameters(
      paramLabel = "FILE",
      description = "The file, compressed if it ends in .gz, or - for standard output.")
  String output = "";

  @Mixin Snapshotting snapshots = new Snapshotting();
  @Mixin EmptySource empty = new EmptySource();
  @Mixin Consent consent = new Consent();

  private long oversized;
  private String example = "";

  BackupCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    if (!main.namespace.isEmpty()) {
      throw new InvalidInputException("A backup holds every namespace. For one alone, use export.");
    }
    try (Store store = main.open();
        Source source = snapshots.open(store)) {
      Schema schema = source.store().admin().storedSchema();
      List<Query> queries = Contents.everything(source.store());
      empty.ask(terminal, source.store(), queries, schema);
      Dump dump = new Dump(terminal, source, queries);
      long count = dump.to(output, dump.archive(schema, true, this::check), consent);
      terminal.say(
          "Backed up "
              + Terminal.entities(count)
              + " and the schema"
              + Snapshotting.outcome(source));
    }
    if (oversized > 0) {
      throw new Exit.With(
          Exit.FAILED,
          "But restore will refuse the file, as the store holds "
              + Terminal.entities(oversized)
              + " past Kindred's limits:\n"
              + example
              + "\nAnother client can take an entity there, and on Datastore in rare cases a patch. Patch or put each back within the limits, and back up again.");
    }
    return Exit.OK;
  }

  private void check(Entity entity) {
    try {
      Catalog.EMPTY.put(entity);
    } catch (InvalidInputException e) {
      oversized++;
      example = String.valueOf(e.getMessage());
    }
  }
}
