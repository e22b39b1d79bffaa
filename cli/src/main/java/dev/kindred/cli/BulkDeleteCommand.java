package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import dev.kindred.spi.StoreUrl;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Delete a query's results, whole kinds or a namespace.",
      "If it is stopped, the same command resumes it."
    },
    footer = {
      "  kindred bulk-delete \"SELECT * FROM Order WHERE status = 'void'\"",
      "  kindred bulk-delete --all --namespace test --yes"
    })
final class BulkDeleteCommand extends Action {
  private static final int COUNTED = 100_000;

  @Mixin Selection selection = new Selection();

  @Option(
      names = "--all",
      description = "Every kind of the namespace, and a tenant's counters, tasks and receipts.")
  boolean all;

  @Mixin Pace pace = new Pace();
  @Mixin Consent consent = new Consent();

  BulkDeleteCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    if (all == selection.isGiven()) {
      throw new InvalidInputException("Say what to delete, with one of a query, --kind and --all");
    }
    try (Store store = main.open()) {
      List<Query> queries = selection.queries("bulk-delete", main.namespace, store);
      List<Job> jobs =
          all
              ? List.of(Job.wipe("bulk-delete " + main.namespace, main.namespace))
              : queries.stream()
                  .map(query -> Job.delete(Selection.jobName("bulk-delete", query), query))
                  .toList();
      consent.ask(terminal, () -> preview(queries, store));
      long deleted = 0;
      for (Job job : jobs) {
        // A resumed job passes over the keys that it had done, where there may be new entities.
        boolean resumed = Jobs.on(store).status(job.name()).isPresent();
        deleted += run(job, store) + (resumed ? run(job, store) : 0);
      }
      terminal.say("Deleted " + Terminal.entities(deleted) + ".");
    }
    return Exit.OK;
  }

  private long run(Job job, Store store) {
    return pace.run(terminal, options -> Jobs.on(store).with(options).run(job))
        .requireComplete()
        .count("deleted");
  }

  private @Nullable String preview(List<Query> queries, Store store) {
    StringJoiner lines =
        new StringJoiner(
                "\n  ", "This deletes from " + StoreUrl.withoutSecrets(main.url) + ":\n  ", "")
            .setEmptyValue("");
    for (Query query : queries) {
      long count = store.count(query.limit(COUNTED));
      List<Key> first = store.stream(query.keysOnly().limit(3)).map(Entity::key).toList();
      if (count > 0) {
        lines.add(
            (count == COUNTED ? "at least " : "")
                + Terminal.entities(count)
                + " of "
                + Selection.describe(query)
                + ", such as "
                + first);
      }
    }
    if (all && !main.namespace.isEmpty()) {
      lines.add("any counters, tasks and receipts of the namespace " + main.namespace);
    }
    return lines.length() == 0 ? null : lines.toString();
  }
}
