package dev.kindred.cli;

import dev.kindred.Store;
import dev.kindred.spi.Catalog;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Bring a store of the first release up to the newest formats.",
      "Processes of that release can no longer use it then, so upgrade them first. If it is stopped, the same command resumes it."
    },
    footer = "  kindred upgrade --store datastore://shop")
final class UpgradeCommand extends Action {
  @Mixin Pace pace = new Pace();
  @Mixin Consent consent = new Consent();

  UpgradeCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    try (Store store = main.open()) {
      Catalog catalog = store.admin().toolkit().catalog();
      if (catalog.revision() == 0) {
        throw new Exit.With(
            Exit.NOT_FOUND, "Kindred has never written to this store. Is its URL mistyped?");
      } else if (catalog.era() == Catalog.Era.CURRENT) {
        terminal.say("The store is up to date.");
        return Exit.OK;
      }
      consent.ask(
          terminal,
          () ->
              catalog.era() == Catalog.Era.RELEASED
                  ? "This shuts the processes of the first release out of the store, for good."
                  : null);
      pace.run(
          terminal,
          options -> {
            store.admin().upgrade(options);
            return store;
          });
      terminal.say("Upgraded the store.");
    }
    return Exit.OK;
  }
}
