package dev.kindred.migration;

import dev.kindred.BulkOptions;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Versioned;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.support.Workers;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One run of the range runner, with its checkpoint on the source. */
final class Walk implements AutoCloseable {
  /** Threads that the workers share, for the requests of one page. One worker has none. */
  final Workers helpers;

  private final Coordinator coordinator;
  private final RangeRunner runner;
  private final String step;

  /**
   * Locks a step of a group, for one process at a time.
   *
   * @param run a checkpoint is resumed only by a walk with the same one
   */
  Walk(Coordinator coordinator, Group group, String step, String run) {
    Stores stores = coordinator.stores();
    Traits traits = pace(stores.source().traits(), stores.target().traits());
    BulkOptions options = coordinator.options().bulk();
    this.coordinator = coordinator;
    this.step = step;
    this.helpers = new Workers("kindred-bulk", traits.workers(options) - 1, 0);
    try {
      this.runner =
          new Checkpoints(stores.environment().checkpoints(stores))
              .lock(
                  Records.key("Checkpoint", step + " " + group.name()),
                  group.id() + " " + run,
                  options.workers(traits.workers(options)).rate(traits.rate(options)),
                  coordinator.usage());
    } catch (ConflictException e) {
      throw group.refuse(step, "another process is doing so");
    }
  }

  /** The side that sets the defaults: one that needs a slow start, or else a remote one. */
  static Traits pace(Traits source, Traits target) {
    return source.hotSpots() || (source.roundTrips() && !target.hotSpots()) ? source : target;
  }

  /** Hands over whole kinds page by page, from several threads. A page may come twice. */
  void over(Side side, Supplier<List<KindName>> kinds, Consumer<List<Entity>> page) {
    runner
        .step(
            step + " " + side,
            RangeSource.listing(coordinator.stores().on(side), kinds, false, coordinator::call),
            (rows, tally) -> page.accept(rows.stream().map(Versioned::value).toList()))
        .requireComplete();
  }

  /** Hands over the entities of a group in the same way. */
  void over(Side side, Move move, Consumer<List<Entity>> page) {
    Plan plan = move.plan();
    over(
        side,
        () ->
            coordinator.stores().kinds(side, coordinator.call()).stream()
                .filter(kind -> plan.mayHold(move.group(), kind))
                .toList(),
        entities ->
            page.accept(
                entities.stream().filter(entity -> plan.holds(move.group(), entity)).toList()));
  }

  /** Deletes the checkpoint. */
  void finish() {
    runner.finish();
  }

  @Override
  public void close() {
    try {
      runner.close();
    } finally {
      helpers.close();
    }
  }
}
