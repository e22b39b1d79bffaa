package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.cli.output.KeyNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Delete entities by key. Their descendants stay.",
    footer = "  kindred delete Order:7 Customer:ann --yes")
final class DeleteCommand extends Action {
  @Parameters(
      paramLabel = "KEY",
      arity = "1..*",
      description = "As for get. If one is not found, none is deleted.")
  List<String> keys = new ArrayList<>();

  @Mixin Consent consent = new Consent();

  DeleteCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    List<Key> wanted = keys.stream().map(main::key).toList();
    try (Store store = main.open()) {
      Map<Key, Entity> found = store.getAll(wanted);
      List<Key> absent = wanted.stream().filter(key -> !found.containsKey(key)).toList();
      if (!absent.isEmpty()) {
        throw new Exit.With(
            Exit.NOT_FOUND,
            "Not found: "
                + absent.stream().map(KeyNames::show).toList()
                + ". Nothing was deleted.");
      }
      consent.ask(
          terminal,
          () ->
              found.values().stream()
                  .map(Entity::toString)
                  .collect(Collectors.joining("\n  ", "This deletes\n  ", "")));
      store.deleteAll(found.keySet());
      terminal.say("Deleted " + Terminal.entities(found.size()) + ".");
    }
    return Exit.OK;
  }
}
