package dev.kindred.cli;

import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.files.TextFile;
import dev.kindred.spi.Backend;
import dev.kindred.spi.KindName;
import java.io.IOException;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Load a backup or an export, with its schema, into any store.",
      "The whole file is checked first. Entities that it does not hold stay, unless --replace is given. If it is stopped, the same command resumes it."
    },
    footer = "  kindred restore shop.jsonl.gz --store 'dynamodb://shop?region=eu-north-1'")
final class RestoreCommand extends Action {
  @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
  String name = "";

  @Option(
      names = "--replace",
      description =
          "Delete the entities that the file does not hold. For an export, only in its kinds.")
  boolean replace;

  @Mixin Pace pace = new Pace();
  @Mixin Consent consent = new Consent();

  RestoreCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    if (!main.namespace.isEmpty()) {
      throw new InvalidInputException(
          "restore keeps each key's namespace. To load an export into another, use import.");
    }
    try (TextFile file = TextFile.open(name, terminal.in(), null);
        Load load = new Load(terminal, file)) {
      Archive.Header header = load.readArchive(file);
      if (!header.snapshot()) {
        terminal.say("The file is " + Snapshotting.NO_SNAPSHOT + ".");
      }
      if (replace && !header.whole()) {
        terminal.say(
            "The file does not say that it holds a whole store, so only its kinds are replaced.");
      }
      Predicate<KindName> cleared =
          kind -> replace && (header.whole() || load.kinds().contains(kind));
      Backend target = main.backend(main.url);
      try (Store store = Store.open(target, Schema.of())) {
        Restorer restorer =
            new Restorer(terminal, load, header.schema(), target, store.system(), cleared);
        String rest = restorer.run(consent, restorer::replaced, pace.unlimitedByDefault(), true);
        terminal.say(
            "Restored " + Terminal.entities(load.rows().size()) + " and the schema." + rest);
      }
    }
    return Exit.OK;
  }
}
