package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares the two sides of a group in both directions.
 *
 * @param discarded null to change nothing. Else it repairs, and first hands over each entity of the
 *     mirror that it will replace or delete.
 */
record Verifier(Move move, @Nullable Consumer<Entity> discarded) {
  Verification run() {
    String step = discarded != null ? "repair" : "verify";
    Gates gates = move.mirroredGates(step);
    if (!move.progress().is(Progress.Flag.BACKFILLED)) {
      throw move.group().refuse(step, "its backfill is not complete");
    }
    // A run is resumed only in its own epoch, as the sides may have changed places since.
    String sort = step + "." + gates.primary().epoch() + ".";

    String unfinished = move.progress().run();
    String run =
        unfinished.startsWith(sort) ? unfinished : sort + move.stores().environment().newId();
    try (Walk walk = move.walk("verify", run)) {
      move.update(
          progress ->
              run.equals(unfinished) || progress.run().equals(run)
                  ? progress
                  : progress.beginning(run));
      Meter compared = new Meter(move, Progress.Count.COMPARED);
      compare(walk, gates, compared);
      Progress result =
          compared.reportWith(
              progress -> progress.run().equals(run) ? progress.ending(Instant.now()) : progress);
      if (!result.run().isEmpty()) {
        throw move.group().refuse(step, "another coordinator has begun a newer run");
      }
      walk.finish();
      return result.verification();
    }
  }

  private void compare(Walk walk, Gates gates, Meter compared) {
    Copier copier = move.copier(gates);
    Side primary = gates.primary().side();
    walk.over(
        primary,
        move,
        page -> {
          examine(
              copier, suspects(page, primary.other(), (original, copy) -> !original.equals(copy)));
          compared.add(page.size());
        });
    walk.over(
        primary.other(),
        move,
        page -> examine(copier, suspects(page, primary, (copy, original) -> original == null)));
    gates.confirm(move.stores(), move.call());
  }

  /** The keys of those entities that look wrong beside what the other side holds. */
  private List<Key> suspects(
      List<Entity> page, Side other, BiPredicate<Entity, @Nullable Entity> looksWrong) {
    Map<Key, Versioned<Entity>> found =
        move.stores().lookup(other, page.stream().map(Entity::key).toList(), move.call());
    return page.stream()
        .filter(entity -> looksWrong.test(entity, Records.value(found.get(entity.key()))))
        .map(Entity::key)
        .toList();
  }

  /** A finding is stored before its repair, so that a crash cannot hide it. */
  private void examine(Copier copier, List<Key> suspects) {
    List<Mismatch> found = copier.mismatches(suspects);
    if (!found.isEmpty()) {
      move.update(progress -> progress.finding(found));
      if (discarded != null) {
        List<Key> keys = found.stream().map(Mismatch::key).toList();
        Map<Key, Versioned<Entity>> doomed =
            move.stores().lookup(copier.mirror(), keys, move.call());
        synchronized (this) {
          doomed.values().forEach(stored -> discarded.accept(stored.value()));
        }
        copier.sync(keys, 0);
      }
    }
  }
}
