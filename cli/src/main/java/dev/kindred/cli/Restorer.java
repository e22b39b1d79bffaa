package dev.kindred.cli;

import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.IndexFit;
import dev.kindred.cli.transfer.Loader;
import dev.kindred.cli.transfer.RuleFit;
import dev.kindred.spi.Backend;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the rows and the schema of one store into another, for restore and copy. An index that the
 * rows do not fit is added only after them, and so is left unfinished instead of refusing them.
 */
final class Restorer {
  private final Terminal terminal;
  private final Load load;
  private final Schema schema;
  private final Backend target;
  private final Store store;
  private final Map<Index, String> unfit;
  private final Map<KindRule, String> leftOut;
  private final List<Index> dropped;
  private final Predicate<KindName> cleared;
  private final Loader loader;

  /**
   * Checks the rows against the target, which stays the caller's to close.
   *
   * @param cleared the kinds whose entities are deleted unless there is a row for them
   */
  Restorer(
      Terminal terminal,
      Load load,
      Schema schema,
      Backend target,
      Store store,
      Predicate<KindName> cleared)
      throws IOException {
    this.terminal = terminal;
    this.load = load;
    this.schema = schema;
    this.target = target;
    this.store = store;
    this.cleared = cleared.and(Contents::isData);
    this.unfit = IndexFit.refusing(load.rows(), schema.indexes());
    Load.prepare(store);
    Schema stored = store.admin().storedSchema();
    this.leftOut = new LinkedHashMap<>(RuleFit.refusing(load.rows(), schema.rules()));
    this.dropped = stored.indexes().stream().filter(this::isUnfit).toList();
    List<Index> kept =
        Schema.of(stored, schema).indexes().stream().filter(index -> !isUnfit(index)).toList();
    this.loader = load.checked(store, kept, this.cleared);
  }

  private boolean isUnfit(Index index) {
    return unfit.keySet().stream().anyMatch(other -> other.id().equals(index.id()));
  }

  /** What would be lost by replacing the target's entities, or null if nothing. */
  @Nullable String replaced() {
    return Load.replaced(loader);
  }

  /** How many entities of some kinds the target has beside the rows. */
  long others(Predicate<KindName> kinds) {
    return loader.others(kinds).count();
  }

  /** Asks, and writes. Returns the sentences that report what it skipped or deleted. */
  String run(Consent consent, Supplier<@Nullable String> replaced, Pace pace, boolean skipsAlike)
      throws IOException {
    consent.ask(terminal, () -> consequences(replaced.get()));
    leaveOutRefusedShards();
    store.admin().drop(Schema.of(dropped));
    // What the target holds now need not fit an index, so its kinds get theirs afterwards.
    apply(
        index -> !isUnfit(index) && !loader.holds(index.kind()),
        rule -> !RuleFit.isChoosy(rule) || !loader.holds(rule.kind()),
        pace);
    loader.addMissing(load.records());
    long deleted = loader.deleteOthers(cleared, pace.options());
    load.write(loader, pace.options(), skipsAlike);
    apply(index -> !isUnfit(index), rule -> true, pace);
    leftOut.forEach((rule, reason) -> terminal.say(rule + " is left out: " + reason));
    if (!unfit.isEmpty()) {
      addUnfit(pace);
    }
    return (loader.skipped() == 0
            ? ""
            : "\nThe target held " + Terminal.entities(loader.skipped()) + " of them already.")
        + (deleted == 0 ? "" : "\nDeleted " + Terminal.entities(deleted) + ".");
  }

  /** Once a backend has stored a kind, it may refuse to change the kind's number of shards. */
  private void leaveOutRefusedShards() {
    for (KindRule rule : schema.rules()) {
      if (rule.type() == KindRule.Type.SHARDS && loader.holds(rule.kind())) {
        try (Store declaring = declaring(Schema.of(rule))) {
          Load.prepare(declaring);
        } catch (InvalidInputException e) {
          leftOut.put(rule, String.valueOf(e.getMessage()));
        }
      }
    }
  }

  private @Nullable String consequences(@Nullable String replaced) {
    List<String> lines = new ArrayList<>();
    if (replaced != null) {
      lines.add(replaced);
    }
    Loader.Affected others = loader.others(cleared);
    if (others.count() > 0) {
      lines.add(
          "This deletes "
              + Terminal.entities(others.count())
              + ", such as "
              + others.example()
              + ".");
    }
    if (!dropped.isEmpty()) {
      lines.add("This leaves " + dropped + " unfinished, as the entities do not fit.");
    }
    return lines.isEmpty() ? null : String.join("\n", lines);
  }

  private void addUnfit(Pace pace) {
    try {
      apply(index -> true, rule -> true, pace);
    } catch (IndexNotReadyException expected) {
      unfit.forEach(
          (index, reason) -> terminal.say("The index " + index + " is left BUILDING: " + reason));
      terminal.say("Change those entities and run index build, or drop the index.");
    }
  }

  /** Applies the schema with only some of its indexes and rules. */
  private void apply(Predicate<Index> wanted, Predicate<KindRule> rules, Pace pace) {
    Schema narrowed =
        Selection.narrowed(
            schema, wanted, rules.and(rule -> !leftOut.containsKey(rule)), kind -> true);
    try (Store declaring = declaring(narrowed)) {
      pace.applySchema(terminal, declaring);
    }
  }

  /** A store on the target, which closing it leaves open. */
  private Store declaring(Schema declared) {
    return Store.open(
        new ForwardingBackend(target) {
          @Override
          public void close() {}
        },
        declared);
  }
}
