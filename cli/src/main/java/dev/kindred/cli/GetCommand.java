package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.cli.output.KeyNames;
import dev.kindred.cli.output.Printer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Show entities by key.",
    footer = {
      "  kindred get Order:7",
      "  kindred get Customer:ann/Order:7 'Zip:\"1234\"' --format jsonl"
    })
final class GetCommand extends Action {
  @Parameters(
      paramLabel = "KEY",
      arity = "1..*",
      description =
          "Kind:id, Kind:name or Kind:(part, part), with / between a parent and its child.")
  List<String> keys = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or jsonl.")
  Printer format = Printer.TABLE;

  GetCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    List<Key> wanted = keys.stream().map(main::key).toList();
    try (Store store = main.open()) {
      Map<Key, Entity> found = store.getAll(wanted);
      format.print(found.values().iterator(), List.of(Query.KEY), terminal.out());
      wanted.stream()
          .filter(key -> !found.containsKey(key))
          .forEach(key -> terminal.say("Not found: " + KeyNames.show(key)));
      return found.keySet().containsAll(wanted) ? Exit.OK : Exit.NOT_FOUND;
    }
  }
}
