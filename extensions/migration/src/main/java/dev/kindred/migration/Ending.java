package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** The steps that end dual write, and clear up after it. */
final class Ending {
  private final Move move;
  private final Group group;
  private final Coordinator coordinator;
  private final Stores stores;

  Ending(Move move) {
    this.move = move;
    this.group = move.group();
    this.coordinator = move.coordinator();
    this.stores = move.stores();
  }

  void finish() {
    Gates gates = move.gates();
    Progress progress = move.progress();
    if (gates.primary().side() != Side.TARGET) {
      throw group.refuse("finish", "the source is its primary. Cut over first, or cancel.");
    } else if (!gates.isFinal() && progress.count(Progress.Count.MISMATCHES) > 0) {
      throw group.refuse("finish", progress.describeMismatches());
    }
    if (!gates.isFinal() && !gates.isFrozen() && coordinator.options().verifiesAtFinish()) {
      verifyOnceMore();
    }
    Secrets.share(stores, move::call);
    if (!group.members().isAll() && !gates.isFrozen() && !hasMovedTheCatalog(move.plan())) {
      coordinator.features().handOver(move.plan(), group, gates.isFinal());
    }
    makeSolo(gates, "finish");
    coordinator.updatePlan(
        plan ->
            new Plan(
                plan.groups().stream()
                    .map(each -> Plan.isSame(group, each) ? each.asFinished() : each)
                    .toList()));
    freeTheTarget();
    deleteRecords();
  }

  /** Once the catalog is the target's alone, its processes need not ask the finished gates. */
  private void freeTheTarget() {
    Plan plan = coordinator.plan();
    if (hasMovedTheCatalog(plan)) {
      plan.groups().stream()
          .filter(Group::finished)
          .forEach(each -> coordinator.features().drop(Side.TARGET, each));
    }
  }

  private static boolean hasMovedTheCatalog(Plan plan) {
    Group rest = plan.rest();
    return rest != null && rest.finished();
  }

  /** Clients other than Kindred cannot be refused, and the purge would delete what they wrote. */
  private void verifyOnceMore() {
    if (!new Verifier(move, null).run().isClean()) {
      throw group.refuse("finish", move.progress().describeMismatches());
    }
  }

  void cancel() {
    Gates gates = move.gates();
    Group latest = move.plan().groups().get(move.plan().groups().size() - 1);
    if (gates.primary().side() != Side.SOURCE) {
      throw group.refuse(
          "cancel",
          gates.isFinal() ? "its move is finished" : "the target is its primary. Roll back first.");
    } else if (!Plan.isSame(group, latest) && !gates.isFinal()) {
      throw group.refuse(
          "cancel", "group " + latest.name() + " started after it, and must be cancelled first");
    }
    makeSolo(gates, "cancel");
    deleteEntities(Side.TARGET);
    deleteRecords();
    for (Side side : Side.values()) {
      coordinator.features().drop(side, group);
    }
    coordinator.updatePlan(
        plan ->
            new Plan(plan.groups().stream().filter(each -> !Plan.isSame(group, each)).toList()));
    stores.delete(Side.SOURCE, List.of(Progress.key(group)), Catalog.EMPTY, move.call());
  }

  long purge() {
    if (!group.finished()) {
      throw group.refuse("purge", "its move is not finished, so the source is still needed");
    }
    move.gates();
    long deleted = deleteEntities(Side.SOURCE);
    move.update(progress -> progress.with(Progress.Flag.PURGED));
    return deleted;
  }

  private void makeSolo(Gates gates, String step) {
    if (gates.isFrozen()) {
      throw group.refuse(step, "a cutover or rollback is under way. Run that again, or abort it.");
    } else if (!gates.isFinal()) {
      gates.primary().change(stores, Role.SOLO, gates.primary().epoch(), move.call());
      Gates after = move.gates();
      if (!after.isFinal() || after.primary().side() != gates.primary().side()) {
        throw new Gates.Moved(group);
      }
    }
  }

  private long deleteEntities(Side side) {
    Catalog catalog = coordinator.catalogs().current(move.call());
    LongAdder deleted = new LongAdder();
    move.readAll(
        side == Side.SOURCE ? "purge" : "cancel",
        side,
        page -> {
          // A run that stalled must not reach what a later move has put here.
          if (!Plan.isSame(group, coordinator.plan().named(group.name()))) {
            throw new Gates.Moved(group);
          }
          List<Key> keys =
              page.stream()
                  .map(Entity::key)
                  .filter(key -> !key.equals(SystemKeys.CATALOG))
                  .toList();
          stores.delete(side, keys, catalog, move.call());
          deleted.add(keys.size());
        });
    return deleted.sum();
  }

  /**
   * Stamps can go only now that no gate admits a copier. The gates stay, for those that stalled.
   */
  private void deleteRecords() {
    try (Walk walk = move.walk("clear up after", "")) {
      for (Side side : Side.values()) {
        walk.over(
            side,
            () -> List.of(group.markers(), group.stamps()),
            page ->
                stores.delete(
                    side, page.stream().map(Entity::key).toList(), Catalog.EMPTY, move.call()));
      }
      walk.finish();
    }
  }
}
