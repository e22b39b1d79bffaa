package dev.kindred.cli;

import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.Source;
import dev.kindred.spi.Backend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.StoreUrl;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Copy entities and their schema to another store.",
      "Without a query, --kind or --namespace, it takes the whole store. It reads a snapshot where the store has them, and follows no later write: for that, see migrate. If it is stopped, the same command reads anew, and writes what the target lacks."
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

  @Option(
      names = "--replace",
      description =
          "Delete the target's other entities, in the kinds or namespace that are copied.")
  boolean replace;

  @Option(names = "--restart", description = "Write even what the target holds already.")
  boolean restart;

  @Mixin Snapshotting snapshots = new Snapshotting();
  @Mixin EmptySource empty = new EmptySource();
  @Mixin Pace pace = new Pace();
  @Mixin Consent consent = new Consent();

  CopyCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws IOException {
    if (targetUrl.equals(main.url)) {
      throw new InvalidInputException("--to names the store itself");
    } else if (replace && selection.gql != null) {
      throw new InvalidInputException("--replace takes whole kinds, not a query");
    }
    Backend target = main.backend(targetUrl);
    try (Store store = Store.open(target, Schema.of());
        Load load = new Load(terminal, null)) {
      Read read = read(load, store.system());
      Restorer restorer =
          new Restorer(
              terminal, load, read.schema, target, store.system(), kind -> replace && covers(kind));
      String rest = restorer.run(consent, () -> null, pace, !restart);
      terminal.say(
          "Copied "
              + Terminal.entities(load.rows().size())
              + " and the schema"
              + read.outcome
              + rest);
      long others = replace || selection.gql != null ? 0 : restorer.others(this::covers);
      if (others > 0) {
        terminal.say(
            "The target also holds "
                + Terminal.entities(others)
                + " that the source lacks, which --replace deletes.");
      }
    }
    return Exit.OK;
  }

  private record Read(Schema schema, String outcome) {}

  /** Reads everything before anything is written, so that a slow target outlasts no snapshot. */
  private Read read(Load load, Store target) throws IOException {
    try (Store store = main.open()) {
      List<Query> named = isWhole() ? List.of() : selection.queries("copy", main.namespace, store);
      named.forEach(store::explain);
      try (Source source = snapshots.open(store)) {
        Store frozen = source.store();
        List<KindName> kinds = frozen.admin().toolkit().kinds();
        List<Query> queries = selection.gql != null ? named : Contents.queries(kinds, this::covers);
        Schema schema =
            isWhole() ? frozen.admin().storedSchema() : Selection.schemaOf(queries, frozen);
        empty.ask(terminal, frozen, queries, schema);
        Load.prepare(target);
        consent.ask(terminal, () -> occupied(target, queries));
        List<Query> all = new ArrayList<>(queries);
        all.addAll(
            Contents.queries(kinds, isWhole() ? Contents::isOnlyAdded : Contents.SECRETS::equals));
        source.read(all).forEachRemaining(load::add);
        // Without a snapshot, a sorted query can meet an entity again after it has moved.
        load.rows().sealKeepingLast();
        load.refuseProblems();
        return new Read(schema, Snapshotting.outcome(source));
      }
    }
  }

  private boolean isWhole() {
    return !selection.isGiven() && main.namespace.isEmpty();
  }

  private boolean covers(KindName kind) {
    return isWhole()
        ? Contents.isData(kind)
        : kind.namespace().equals(main.namespace)
            && (selection.kinds.isEmpty() || selection.kinds.contains(kind.kind()));
  }

  private @Nullable String occupied(Store target, List<Query> queries) {
    Set<KindName> kinds =
        queries.stream()
            .map(query -> new KindName(query.namespace(), query.kind()))
            .collect(Collectors.toSet());
    List<String> occupied =
        Contents.queries(target, kinds::contains).stream()
            .filter(query -> target.count(query.limit(1)) > 0)
            .map(Selection::describe)
            .toList();
    return occupied.isEmpty()
        ? null
        : StoreUrl.withoutSecrets(targetUrl)
            + " already holds "
            + occupied
            + ". This replaces its entities that have the same keys.";
  }
}
