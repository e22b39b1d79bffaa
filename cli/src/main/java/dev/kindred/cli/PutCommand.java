package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.Importer;
import dev.kindred.cli.output.KeyNames;
import dev.kindred.cli.transfer.IndexFit;
import dev.kindred.spi.Catalog;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Store one entity, and print its key.",
    footer = {
      "  kindred put Order:7 '{\"status\": \"open\", \"total\": 12.5}'",
      "  kindred put 'Order:?' '{\"at\": {\"__timestamp__\": \"2024-03-01T09:30:00Z\"}}'",
      "  kindred get Order:7 --format jsonl | kindred put Order:8 -"
    })
final class PutCommand extends Action {
  @Parameters(
      index = "0",
      paramLabel = "KEY",
      description = "Kind:id, Kind:name, or Kind:? for a generated id.")
  String key = "";

  @Parameters(
      index = "1",
      paramLabel = "JSON",
      description = "All properties as an object, or - for standard input.")
  String json = "";

  @Mixin Consent consent = new Consent();

  PutCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    Entity given = Importer.entity(json.equals("-") ? standardInput() : json, main.key(key));
    IndexFit.stored(given, Catalog.EMPTY);
    try (Store store = main.open()) {
      Load.prepare(store);
      Entity entity = IndexFit.stored(given, store.admin().toolkit().catalog());
      consent.ask(
          terminal,
          () ->
              Optional.of(entity.key())
                  .filter(Key::isComplete)
                  .flatMap(store::get)
                  .filter(old -> !old.equals(entity))
                  .map(old -> "This replaces all properties of\n  " + old)
                  .orElse(null));
      terminal.print(KeyNames.show(store.put(entity)));
    }
    return Exit.OK;
  }

  private String standardInput() throws IOException {
    try (TextFile file = TextFile.open("-", terminal.in(), null)) {
      return file.text();
    }
  }
}
