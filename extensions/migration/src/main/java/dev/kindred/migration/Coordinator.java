package dev.kindred.migration;

import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Schema;
import dev.kindred.Usage;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * What the steps of a migration share. It holds no state that they rely on.
 *
 * @param usage counts retries, on which bulk work slows down
 */
record Coordinator(Stores stores, MigrationOptions options, Usage usage) {
  Call call() {
    return Call.within(options.timeout(), usage);
  }

  Plan plan() {
    return Plan.load(stores, call());
  }

  Move move(String name) {
    Plan plan = plan();
    Group group = plan.named(name);
    if (group == null) {
      throw new MigrationException(
          "No group named "
              + name
              + " has started. The groups are "
              + plan.groups().stream().map(Group::name).toList()
              + ".");
    }
    return new Move(this, plan, group);
  }

  Catalogs catalogs() {
    return new Catalogs(stores, new Router(stores));
  }

  MoveFeatures features() {
    return new MoveFeatures(stores, this::call);
  }

  /** Changes the plan, and its copy on the target. */
  void updatePlan(UnaryOperator<Plan> change) {
    stores.update(
        Side.SOURCE,
        Plan.OUTGOING,
        stored -> change.apply(Plan.read(stored)).toEntity(Plan.OUTGOING),
        call());
    copyPlan();
  }

  void copyPlan() {
    stores.update(Side.TARGET, Plan.INCOMING, stale -> plan().toEntity(Plan.INCOMING), call());
  }

  /** Creates the storage that a side lacks for the catalog. */
  void prepare(Side side, Catalog catalog) {
    stores.prepare(
        side, Schema.of(catalog.entries().stream().map(Catalog.Entry::index).toList()), call());
  }

  /** What keeps the mirror from taking over the group's queries and writers. */
  List<String> obstacles(Side mirror, Plan plan, Group group, Catalog catalog) {
    List<String> obstacles = new ArrayList<>();
    for (String kind : new TreeSet<>(catalog.shared())) {
      if (mirror == Side.TARGET && Plan.isSame(group, plan.groupOfUserKind(kind))) {
        obstacles.add(
            "kind "
                + kind
                + " is shared with other clients, which would go on writing to the source");
      }
    }
    for (Catalog.Entry entry : catalog.entries()) {
      if (entry.state() == Catalog.State.READY
          && Plan.isSame(group, plan.groupOfUserKind(entry.index().kind()))) {
        try {
          probe(mirror, entry);
        } catch (IndexNotReadyException | MissingIndexException e) {
          obstacles.add("the " + mirror + " cannot serve " + entry.index() + ": " + e.getMessage());
        }
      }
    }
    return obstacles;
  }

  /** Reads an index once, which fails where the server must be given its indexes and was not. */
  private void probe(Side side, Catalog.Entry entry) {
    Index index = entry.index();
    Scan scan =
        Range.of(
                new KindName("", index.kind()),
                index,
                index.hasAncestor() ? Key.of(index.kind(), 1) : null,
                Collections.nCopies(index.equalities().size(), null),
                Range.Bounds.NONE)
            .inSlot(entry.slot())
            .scan()
            .batch(null, 1);
    stores.scan(side, scan, call());
    if (index.isReversible()) {
      stores.scan(side, scan.backward(), call());
    }
  }
}
