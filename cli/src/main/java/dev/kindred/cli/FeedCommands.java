package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.patterns.ChangeFeed;
import dev.kindred.spi.support.FeedRecords;
import java.io.IOException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Show how far change feeds are behind, fill them and drop them.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {"  kindred feed list", "  kindred feed resend sync Order"})
final class FeedCommands {
  private final Main main;
  private final Terminal terminal;

  FeedCommands(Main main) {
    this.main = main;
    this.terminal = main.terminal;
  }

  @Command(description = "Print each feed's backlog and lag, by reading the backlog.")
  void list() throws IOException {
    try (Store store = main.open()) {
      Stream<Entity> rows =
          ChangeFeed.list(store).stream()
              .map(ChangeFeed::status)
              .map(
                  feed ->
                      Entity.embedded()
                          .set("feed", feed.name())
                          .set("backlog", feed.backlog())
                          .set("failing", feed.failing())
                          .set("lagSeconds", feed.lag().toSeconds())
                          .build());
      QueueCommands.table(
          terminal, rows, "The store has no feed.", "feed", "backlog", "failing", "lagSeconds");
    }
  }

  @Command(
      description = "Have every entity of a kind in the namespace delivered, as if it had changed.")
  void resend(
      @Parameters(paramLabel = "FEED", description = "The feed.") String name,
      @Parameters(paramLabel = "KIND", description = "One of its kinds.") String kind) {
    try (Store store = main.open()) {
      terminal.say(
          "Added "
              + Terminal.entities(
                  ChangeFeed.of(store, name).resend(Query.of(kind).inNamespace(main.namespace)))
              + " to the backlog.");
    }
  }

  @Command(description = "Remove a feed with its undelivered changes.")
  void drop(
      @Parameters(paramLabel = "FEED", description = "The feed.") String name,
      @Mixin Consent consent)
      throws IOException {
    try (Store store = main.open()) {
      // Its indexes go last, so they name the kinds of a drop that was interrupted too.
      Stream<FeedRecords> indexed =
          store.admin().status().keySet().stream()
              .flatMap(index -> FeedRecords.indexedBy(index).stream());
      Stream<FeedRecords> declared =
          store.admin().storedSchema().rules().stream()
              .flatMap(rule -> rule.indexes().stream())
              .flatMap(index -> FeedRecords.indexedBy(index).stream());
      String[] kinds =
          Stream.concat(indexed, declared)
              .filter(records -> records.feed().equals(name))
              .map(FeedRecords::kind)
              .distinct()
              .toArray(String[]::new);
      if (kinds.length == 0) {
        throw new Exit.With(Exit.NOT_FOUND, "The store has no feed " + name + ".");
      }
      consent.ask(
          terminal,
          () ->
              "This drops the feed "
                  + name
                  + " of "
                  + String.join(", ", kinds)
                  + ", with its undelivered changes.");
      store.admin().drop(Schema.feed(name, kinds));
      terminal.say("The feed is dropped.");
    }
  }
}
