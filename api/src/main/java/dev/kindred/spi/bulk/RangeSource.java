package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The entities that bulk work runs over. Implementations are thread-safe and read strongly. */
public interface RangeSource {
  /**
   * Some entities of a range.
   *
   * @param rest what is left of the range, or null if nothing is; from a {@linkplain #splittable
   *     splittable} source, all that is past the last row
   */
  record Batch(List<Versioned<Entity>> rows, @Nullable KeyRange rest) {}

  /**
   * Whole kinds of a backend, in key order.
   *
   * @param keysOnly whether rows may come with only their keys, and any version
   * @param calls gives each read its deadline
   */
  static RangeSource of(
      Backend backend, Collection<KindName> kinds, boolean keysOnly, Supplier<Call> calls) {
    List<KindName> listed = List.copyOf(kinds);
    return listing(backend, () -> listed, keysOnly, calls);
  }

  /** As {@link #of}, for kinds that are costly to list, and so are listed only when asked for. */
  static RangeSource listing(
      Backend backend, Supplier<List<KindName>> kinds, boolean keysOnly, Supplier<Call> calls) {
    return new BackendSource(backend, kinds, null, keysOnly, calls);
  }

  /** The kinds to read, in any order. */
  List<KindName> kinds();

  /** The first entities of a range: up to the limit, and fewer if they are large. */
  Batch read(KeyRange range, int limit);

  /** The current state of those of the keys that are still part of this source. */
  List<Versioned<Entity>> reread(List<Key> keys);

  /** Whether it reads in key order. If not, each kind is one range, resumed by its cursor. */
  default boolean splittable() {
    return true;
  }

  /** The first keys of a range: fewer than the limit only if there are no more. */
  List<Key> keys(KeyRange range, int limit);

  /** What {@link Backend#split} answers, if this source holds the whole kind; else none. */
  default List<Key> nativeSplits(KindName kind, int parts) {
    return List.of();
  }

  /** About how many entities the {@link #kinds()} hold, if that can be told cheaply. */
  default OptionalLong estimate(List<KindName> kinds) {
    return splittable()
        ? OptionalLong.of(
            kinds.stream().mapToLong(kind -> Splits.estimate(this, KeyRange.of(kind))).sum())
        : OptionalLong.empty();
  }
}
