package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Progress;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.SystemRecords;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Where bulk work stands: stored format 1. Its size does not grow with the input.
 *
 * @param step the number of steps that are complete
 * @param lastKind the last kind begun in this step; those after it are still to do
 * @param ranges what is left of the kinds begun
 * @param total the estimated size of this step, or -1
 */
record Checkpoint(
    int step,
    String label,
    @Nullable KindName lastKind,
    List<KeyRange> ranges,
    long processed,
    long failed,
    long total,
    Map<String, Long> counts) {
  static final String KIND = "Checkpoint";
  static final Checkpoint START =
      new Checkpoint(0, "starting", null, List.of(), 0, 0, -1, Map.of());
  private static final long FORMAT = 1;

  /** The start of the next step. The counts carry over. */
  Checkpoint next() {
    return new Checkpoint(step + 1, label, null, List.of(), 0, 0, -1, counts);
  }

  Progress progress(double perSecond) {
    boolean known = total >= processed;
    return new Progress(
        label, processed, failed, known ? OptionalLong.of(total) : OptionalLong.empty(), perSecond);
  }

  Entity.Builder toEntity(Key key) {
    Entity.Builder named = Entity.embedded();
    counts.forEach(named::set);
    return SystemRecords.builder(key, FORMAT)
        .setUnindexed("step", step)
        .setUnindexed("label", label)
        .setUnindexed("lastKind", lastKind == null ? null : KeyRange.of(lastKind).toEntity())
        .setUnindexed("ranges", ranges.stream().map(KeyRange::toEntity).toList())
        .setUnindexed("processed", processed)
        .setUnindexed("failed", failed)
        .setUnindexed("total", total)
        .setUnindexed("counts", named.build());
  }

  static Checkpoint fromEntity(Entity stored) {
    Entity named = SystemRecords.readable(stored, FORMAT).getEntity("counts");
    Map<String, Long> counts = new HashMap<>();
    named.names().forEach(name -> counts.put(name, named.getLong(name)));
    return new Checkpoint(
        (int) stored.getLong("step"),
        stored.getString("label"),
        stored.get("lastKind") instanceof Entity kind ? KeyRange.fromEntity(kind).kind() : null,
        stored.getList("ranges", Entity.class).stream().map(KeyRange::fromEntity).toList(),
        stored.getLong("processed"),
        stored.getLong("failed"),
        stored.getLong("total"),
        counts);
  }
}
