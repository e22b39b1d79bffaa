package dev.kindred.migration;

import dev.kindred.StoreException;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Catalog;
import java.time.Duration;
import java.util.List;

/** Makes one side the primary: freeze the other, drain its markers, promote. */
final class Cutover {
  /** The backlog that may be left for the time when writes are held. */
  private static final int FEW_MARKERS = 200;

  /** A busy store always has more markers than that, but may drain them this quickly. */
  private static final Duration QUICK_PASS = Duration.ofMillis(750);

  private static final int PASSES = 20;

  private final Move move;
  private final Stores stores;
  private final Side to;
  private final String step;

  Cutover(Move move, Side to) {
    this.move = move;
    this.stores = move.stores();
    this.to = to;
    this.step = to == Side.TARGET ? "cut over" : "roll back";
  }

  void run() {
    Gates gates = move.mirroredGates(step);
    if (gates.primary().side() == to && gates.isFrozen()) {
      gates = gates.abort(stores, move.call());
    }
    if (gates.primary().side() == to && gates.primary().epoch() == 0) {
      throw move.group().refuse(step, "it has not been cut over. To give the move up, cancel it.");
    } else if (gates.primary().side() == to) {
      return;
    } else if (gates.isFinal()) {
      throw new Gates.Moved(move.group());
    }
    long epoch = gates.primary().epoch();
    if (!gates.isFrozen()) {
      checkFindings();
      checkMirror();
      catchUp(move.copier(gates));
      gates.primary().change(stores, Role.FROZEN, epoch, move.call());
      gates = move.gates();
    }
    if (gates.primary().is(Role.FROZEN, epoch)) {
      gates = promote(gates);
    }
    if (gates.primary().side() != to) {
      throw move.group()
          .refuse(
              step,
              "it was aborted, by another coordinator or by writers that had waited for "
                  + move.group().freezeLimit()
                  + ". Nothing is lost; run it again.");
    }
  }

  private Gates promote(Gates frozen) {
    Environment environment = stores.environment();
    long frozenBy = environment.nanoTime();
    try {
      move.copier(frozen).drain();
      checkFindings();
      // Readers that saw the gate just before the freeze rely on it until their lease ends.
      Duration lease = move.group().readLease();
      environment.sleep(
          lease.plus(lease.dividedBy(50)).minusNanos(environment.nanoTime() - frozenBy));
    } catch (Gates.Moved e) {
      return move.gates();
    } catch (StoreException e) {
      try {
        frozen.abort(stores, move.call());
      } catch (StoreException stillFrozen) {
        e.addSuppressed(stillFrozen);
      }
      throw e;
    }
    frozen.mirror().change(stores, Role.PRIMARY, frozen.mirror().epoch() + 1, move.call());
    return move.gates();
  }

  /**
   * A rollback needs no verify of its own: the source was equal at the cutover, and has followed.
   */
  private void checkFindings() {
    Progress progress = move.progress();
    long mismatches = progress.count(Progress.Count.MISMATCHES);
    if (!progress.is(Progress.Flag.BACKFILLED)) {
      throw move.group().refuse(step, "its backfill is not complete");
    } else if (mismatches > 0) {
      throw move.group().refuse(step, progress.describeMismatches());
    } else if (to == Side.TARGET && !progress.is(Progress.Flag.VERIFIED)) {
      throw move.group().refuse(step, "it has not been verified");
    } else if (to == Side.TARGET && !progress.entangled().isEmpty()) {
      throw move.group()
          .refuse(
              step,
              "it shares transactions with "
                  + progress.entangled()
                  + ", which would then be refused. Cancel it and start a group with those kinds too, or split the transactions and verify again.");
    }
  }

  private void checkMirror() {
    Coordinator coordinator = move.coordinator();
    Catalog catalog = coordinator.catalogs().current(move.call());
    coordinator.prepare(to, catalog);
    List<String> obstacles = coordinator.obstacles(to, move.plan(), move.group(), catalog);
    if (!obstacles.isEmpty()) {
      throw move.group().refuse(step, String.join("; ", obstacles));
    }
    Secrets.share(stores, move::call);
    if (to == Side.TARGET && move.plan().rest() == null) {
      TwoCatalogs.showOnTarget(stores, move.plan(), move.group(), move.call());
    }
  }

  /** Drains until what is left would hold writes only briefly. */
  private void catchUp(Copier copier) {
    for (int pass = 0; pass < PASSES; pass++) {
      long startedAt = stores.environment().nanoTime();
      if (copier.drain() <= FEW_MARKERS
          || stores.environment().nanoTime() - startedAt < QUICK_PASS.toNanos()) {
        return;
      }
    }
    throw move.group()
        .refuse(
            step, "the mirror does not keep up with the writes, so they would be held for long");
  }
}
