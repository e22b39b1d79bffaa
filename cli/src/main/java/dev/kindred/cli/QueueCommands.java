package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Store;
import dev.kindred.cli.output.Printer;
import dev.kindred.patterns.Task;
import dev.kindred.patterns.TaskQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "List task queues, and requeue or discard their dead letters.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kindred queue list",
      "  kindred queue dead mail",
      "  kindred queue requeue mail --all"
    })
final class QueueCommands {
  /** Some of a queue's dead letters. */
  static final class Letters {
    @Parameters(
        index = "0",
        paramLabel = "QUEUE",
        description = "The queue, in the namespace of --namespace.")
    String queue = "";

    @Parameters(
        index = "1..*",
        paramLabel = "ID",
        description = "The ids that 'queue dead' prints.")
    List<String> ids = new ArrayList<>();

    @Option(names = "--all", description = "Every dead letter of the queue.")
    boolean all;
  }

  private final Main main;
  private final Terminal terminal;

  QueueCommands(Main main) {
    this.main = main;
    this.terminal = main.terminal;
  }

  @Command(
      description =
          "Count the tasks of each queue, by reading them. Without --namespace, in all namespaces.")
  void list() throws IOException {
    try (Store store = main.open()) {
      Stream<Entity> rows =
          TaskQueue.list(main.view(store)).stream()
              .map(
                  queue ->
                      Entity.embedded()
                          .set("queue", queue.name())
                          .set("namespace", queue.namespace())
                          .set("due", queue.due())
                          .set("later", queue.later())
                          .set("dead", queue.deadLetters())
                          .set("lagSeconds", queue.lag().toSeconds())
                          .build());
      table(
          terminal,
          rows,
          "No queue holds a task.",
          "queue",
          "namespace",
          "due",
          "later",
          "dead",
          "lagSeconds");
    }
  }

  @Command(description = "Print a queue's dead letters, one JSON object to a line.")
  void dead(
      @Parameters(paramLabel = "QUEUE", description = "The queue, in the namespace of --namespace.")
          String name)
      throws IOException {
    try (Store store = main.open()) {
      Stream<Entity> rows =
          deadLetters(store, name)
              .map(
                  task ->
                      Entity.embedded()
                          .set("id", task.id())
                          .set("attempts", task.attempts())
                          .set("error", task.lastError().orElse(null))
                          .set("tag", task.tag().orElse(null))
                          .set("payload", task.payload())
                          .build());
      if (Printer.JSONL.print(rows.iterator(), List.of(), terminal.out()) == 0) {
        terminal.say("The queue has no dead letter.");
      }
    }
  }

  @Command(description = "Make dead letters due again, with all their attempts.")
  void requeue(@Mixin Letters letters) {
    try (Store store = main.open()) {
      terminal.say(
          "Requeued "
              + chosen(store, letters)
                  .filter(TaskQueue.of(main.view(store), letters.queue)::requeue)
                  .count()
              + ".");
    }
  }

  @Command(description = "Delete dead letters.")
  void discard(@Mixin Letters letters, @Mixin Consent consent) throws IOException {
    try (Store store = main.open()) {
      Stream<Task> chosen = chosen(store, letters);
      consent.ask(
          terminal,
          () ->
              "This deletes "
                  + (letters.all ? "all" : letters.ids.size())
                  + " of the dead letters of "
                  + letters.queue
                  + ".");
      terminal.say(
          "Deleted "
              + chosen.filter(TaskQueue.of(main.view(store), letters.queue)::acknowledge).count()
              + ".");
    }
  }

  /** The letters named. With --all, one that a worker buries again meanwhile is left. */
  private Stream<Task> chosen(Store store, Letters letters) {
    if (letters.all != letters.ids.isEmpty()) {
      throw new InvalidInputException("Give either the ids of dead letters, or --all");
    } else if (letters.all) {
      Set<String> seen = new HashSet<>();
      return deadLetters(store, letters.queue).filter(task -> seen.add(task.id()));
    }
    Set<String> missing = new LinkedHashSet<>(letters.ids);
    List<Task> found =
        deadLetters(store, letters.queue).filter(task -> missing.remove(task.id())).toList();
    if (!missing.isEmpty()) {
      throw new Exit.With(
          Exit.NOT_FOUND,
          "Nothing was changed. The queue has no dead letter " + String.join(", ", missing) + ".");
    }
    return found.stream();
  }

  private Stream<Task> deadLetters(Store store, String queue) {
    return TaskQueue.of(main.view(store), queue).deadLetters();
  }

  /** Prints rows as a table, or says that there is none. */
  static void table(Terminal terminal, Stream<Entity> rows, String none, String... columns)
      throws IOException {
    List<Entity> all = rows.toList();
    if (all.isEmpty()) {
      terminal.say(none);
    } else {
      Printer.TABLE.print(all.iterator(), List.of(columns), terminal.out());
    }
  }
}
