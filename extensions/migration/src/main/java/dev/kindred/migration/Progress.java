package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of a group besides its gates: one record on the source. Immutable. */
final class Progress {
  /** The most mismatches, problems or kinds that a report lists. */
  static final int EXAMPLES = 100;

  private static final double DEFAULT_SHADOW_RATE = 0.001;

  /** Steps that are done. */
  enum Flag {
    STARTED,
    BACKFILLED,
    VERIFIED,
    PURGED
  }

  /** Totals. A lost reply can make one count twice. */
  enum Count {
    COPIED,
    COMPARED,
    MISMATCHES,
    SHADOW_READS
  }

  private final Entity stored;

  private Progress(Key key, @Nullable Entity stored) {
    this.stored = stored == null ? Records.builder(key).build() : Records.checked(stored);
  }

  static Key key(Group group) {
    return Records.key("Progress", group.id());
  }

  static Progress read(Stores stores, Group group, Call call) {
    return new Progress(key(group), Records.value(stores.get(Side.SOURCE, key(group), call)));
  }

  static Progress update(Stores stores, Group group, UnaryOperator<Progress> change, Call call) {
    Key key = key(group);
    return new Progress(
        key,
        stores.update(
            Side.SOURCE, key, stored -> change.apply(new Progress(key, stored)).stored, call));
  }

  boolean is(Flag flag) {
    return Boolean.TRUE.equals(stored.get(flag.name()));
  }

  Progress with(Flag flag) {
    return set(flag.name(), true);
  }

  long count(Count count) {
    return stored.get(count.name()) instanceof Long total ? total : 0;
  }

  Progress plus(Count count, long more) {
    return more == 0 ? this : set(count.name(), count(count) + more);
  }

  double shadowRate() {
    return stored.get("shadowRate") instanceof Double rate ? rate : DEFAULT_SHADOW_RATE;
  }

  Progress withShadowRate(double rate) {
    return set("shadowRate", rate);
  }

  /** The id of the verify that is under way, or empty text. */
  String run() {
    return stored.get("run") instanceof String run ? run : "";
  }

  /** Forgets all findings, for a verify that begins. */
  Progress beginning(String run) {
    return set("run", run)
        .set(Flag.VERIFIED.name(), false)
        .set(Count.COMPARED.name(), 0)
        .set(Count.MISMATCHES.name(), 0)
        .set("examples", List.of())
        .set("entangled", List.of());
  }

  /** Ends the verify that is under way. */
  Progress ending(Instant now) {
    return set("run", "")
        .set(Flag.VERIFIED.name(), count(Count.MISMATCHES) == 0)
        .set("verifiedAt", now);
  }

  /** When the last complete verify or repair ended. The first release did not record it. */
  Optional<Instant> verifiedAt() {
    return stored.get("verifiedAt") instanceof Instant at ? Optional.of(at) : Optional.empty();
  }

  Progress finding(List<Mismatch> found) {
    List<Mismatch> known = verification().examples();
    List<Mismatch> fresh = found.stream().filter(mismatch -> !known.contains(mismatch)).toList();
    if (fresh.isEmpty()) {
      return this;
    }
    List<String> examples =
        Stream.concat(known.stream(), fresh.stream())
            .limit(EXAMPLES)
            .map(each -> each.type() + " " + each.key())
            .toList();
    return plus(Count.MISMATCHES, fresh.size())
        .set(Flag.VERIFIED.name(), false)
        .set("examples", examples);
  }

  Verification verification() {
    List<Mismatch> examples =
        texts("examples").stream()
            .map(text -> text.split(" ", 2))
            .map(parts -> new Mismatch(Key.parse(parts[1]), Mismatch.Type.valueOf(parts[0])))
            .toList();
    return new Verification(count(Count.COMPARED), count(Count.MISMATCHES), examples);
  }

  String describeMismatches() {
    return "the sides disagree on "
        + count(Count.MISMATCHES)
        + " keys, such as "
        + verification().examples().get(0).key()
        + ". Stop whatever writes without the adapter, repair, and verify again.";
  }

  Set<String> entangled() {
    return Collections.unmodifiableSet(new TreeSet<>(texts("entangled")));
  }

  Progress entangledWith(Set<String> kinds) {
    return kinds.isEmpty()
        ? this
        : set(
            "entangled",
            Stream.concat(entangled().stream(), kinds.stream())
                .distinct()
                .sorted()
                .limit(EXAMPLES)
                .toList());
  }

  private List<String> texts(String property) {
    return stored.has(property) ? stored.getList(property, String.class) : List.of();
  }

  private Progress set(String property, Object value) {
    return new Progress(stored.key(), stored.toBuilder().setUnindexed(property, value).build());
  }
}
