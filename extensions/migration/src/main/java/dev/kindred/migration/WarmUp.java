package dev.kindred.migration;

import dev.kindred.Rate;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Parts;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives the source's server time to split the range of a group's markers, before the application's
 * commits depend on it.
 */
record WarmUp(Coordinator coordinator, Group group) {
  private static final System.Logger LOG = System.getLogger(Migration.class.getName());
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** Writes and deletes empty markers at the rate of bulk work, until that has grown so far. */
  void upTo(int commitsPerSecond) {
    Stores stores = coordinator.stores();
    Environment environment = stores.environment();
    Traits traits = stores.source().traits();
    Rate rate = traits.rate(coordinator.options().bulk());
    double goal = Math.min(commitsPerSecond, rate.cap());
    if (rate.initial() < goal) {
      LOG.log(System.Logger.Level.INFO, "Preparing the source for {0} commits a second", goal);
    }
    for (Duration done = Duration.ZERO; rate.after(done) < goal; done = done.plus(SECOND)) {
      long startedAt = environment.nanoTime();
      List<Mutation> markers =
          Stream.generate(environment::newId)
              .limit((long) rate.after(done))
              .map(id -> Marker.create(group, id, List.of(), Catalog.EMPTY).put())
              .toList();
      environment.parallel().forEach(Parts.of(markers, traits.writeKeys()), this::writeAndDelete);
      environment.sleep(SECOND.minusNanos(environment.nanoTime() - startedAt));
    }
  }

  private void writeAndDelete(List<Mutation> markers) {
    Stores stores = coordinator.stores();
    stores.records(Side.SOURCE).writeAll(markers, Catalog.EMPTY, coordinator::call);
    stores.delete(
        Side.SOURCE,
        markers.stream().map(Mutation::key).toList(),
        Catalog.EMPTY,
        coordinator.call());
  }
}
