package dev.kindred.cli;

import dev.kindred.BulkResult;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.jobs.Job;
import dev.kindred.jobs.Jobs;
import dev.kindred.spi.Traits;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Copy entities and their schema to another store.",
      "Without a query, --kind or --namespace, it takes the whole store. It is not a snapshot: for a store in use, see migrate. If it is stopped, the same command resumes it."
    },
    footer = "  kindred copy --store datastore://shop --to sqlite:shop.db --kind Order")
final class CopyCommand extends Action {
  @Mixin Selection selection = new Selection();

  @Option(
      names = "--to",
      paramLabel = "URL",
      required = true,
      description = "The target, which is created if need be.")
  String targetUrl = "";

  @Mixin Pace pace = new Pace();
  @Mixin Consent consent = new Consent();

  CopyCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    if (targetUrl.equals(main.url)) {
      throw new InvalidInputException("--to names the store itself");
    }
    try (Store source = main.open()) {
      boolean whole = !selection.isGiven() && main.namespace.isEmpty();
      List<Query> queries =
          whole ? Selection.everything(source) : selection.queries("copy", main.namespace, source);
      Schema schema = whole ? source.admin().storedSchema() : Selection.schemaOf(queries, source);
      try (Store target = Store.open(main.backend(targetUrl), schema)) {
        long copied =
            copy(queries, whole ? source.system() : source, whole ? target.system() : target);
        terminal.say("Copied " + Terminal.entities(copied) + " and the schema.");
      }
    }
    return Exit.OK;
  }

  private long copy(List<Query> queries, Store source, Store target) throws IOException {
    List<Job> jobs =
        queries.stream()
            .map(query -> Job.copy(Selection.jobName("copy", query, targetUrl), query, target))
            .toList();
    queries.forEach(source::explain);
    Load.prepare(target);
    consent.ask(
        terminal,
        () -> {
          List<String> occupied =
              queries.stream()
                  .filter(query -> target.admin().kinds(query.namespace()).contains(query.kind()))
                  .map(Selection::describe)
                  .toList();
          return occupied.isEmpty()
              ? null
              : targetUrl
                  + " already holds "
                  + occupied
                  + ". This replaces its entities that have the same keys.";
        });
    pace.applySchema(terminal, target);
    // The source's defaults know nothing of a target that needs time to scale.
    Traits traits = target.admin().toolkit().traits();
    long copied = 0;
    for (Job job : jobs) {
      BulkResult result =
          pace.run(
              terminal,
              options ->
                  Jobs.on(source)
                      .with(traits.hotSpots() ? options.rate(traits.rate(options)) : options)
                      .run(job));
      copied += result.requireComplete().count("copied");
    }
    return copied;
  }
}
