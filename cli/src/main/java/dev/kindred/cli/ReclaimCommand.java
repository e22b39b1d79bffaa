package dev.kindred.cli;

import dev.kindred.BulkResult;
import dev.kindred.Store;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Delete the entities and receipts that have expired.",
      "They are absent already, so this only frees their space. If it is stopped, the same command resumes it."
    },
    footer = "  kindred reclaim --store datastore://shop")
final class ReclaimCommand extends Action {
  @Mixin Pace pace = new Pace();

  ReclaimCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() {
    try (Store store = main.open()) {

      BulkResult result =
          pace.run(terminal, main.view(store).admin()::deleteExpired).requireComplete();
      terminal.say("Deleted " + Terminal.entities(result.count("deleted")) + " that had expired.");
    }
    return Exit.OK;
  }
}
