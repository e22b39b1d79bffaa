package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Sort;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.ValueList;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The cross product of indexed values, any of which may be a list, in {@link OrderedBytes}. */
final class Combinations {
  /** More than Datastore lets any client store for one entity. */
  private static final int MAX_POSITIONS = 20_000;

  /** The longest list in which comparing each pair is quicker than hashing. */
  private static final int SHORT = 8;

  private Combinations() {}

  /** What an index holds of an entity for a path: one value, or a list without repeats. */
  static @Nullable Object valuesAt(Entity entity, String path) {
    Object value = Values.indexed(entity, path);
    return value instanceof ValueList list && (list.size() > SHORT || repeats(list))
        ? Values.normalize(new LinkedHashSet<>(list), "")
        : value;
  }

  private static boolean repeats(ValueList list) {
    for (int i = 1; i < list.size(); i++) {
      for (int j = 0; j < i; j++) {
        if (Objects.equals(list.get(i), list.get(j))) {
          return true;
        }
      }
    }
    return false;
  }

  /** So many combinations, times those of one more value; capped so that it cannot overflow. */
  static long times(long count, @Nullable Object value) {
    return value instanceof ValueList list
        ? Math.min(count * list.size(), Integer.MAX_VALUE)
        : count;
  }

  /** The distinct positions of an entity under the sorts, each after the prefix, in no order. */
  static List<byte[]> positions(Entity entity, byte[] prefix, List<Sort> sorts) {
    @Nullable Object[] values = new Object[sorts.size()];
    long count = 1;
    for (int i = 0; i < values.length; i++) {
      values[i] = valuesAt(entity, sorts.get(i).property());
      count = times(count, values[i]);
    }
    if (count > MAX_POSITIONS) {
      throw exploding(entity.key(), "an index on " + sorts);
    }
    List<byte[]> positions = new ArrayList<>((int) count);
    if (count > 0) {
      expand(
          values,
          0,
          values.length,
          sorts,
          new OrderedBytes().writeRaw(prefix, 0, prefix.length),
          OrderedBytes.path(entity.key()),
          positions);
    }
    return positions;
  }

  /** Adds each combination of the values from {@code at} to {@code end}, whose sorts end there. */
  static void expand(
      @Nullable Object[] values,
      int at,
      int end,
      List<Sort> sorts,
      OrderedBytes out,
      byte[] suffix,
      List<byte[]> into) {
    for (int i = at; i < end; i++) {
      boolean descending = !sorts.isEmpty() && sorts.get(sorts.size() - end + i).descending();
      if (values[i] instanceof ValueList list) {
        int start = out.size();
        for (int j = 0; j < list.size(); j++) {
          expand(
              values,
              i + 1,
              end,
              sorts,
              out.truncate(start).write(list.get(j), descending),
              suffix,
              into);
        }
        return;
      }
      out.write(values[i], descending);
    }
    // A store in memory keeps these, so they share an array where they can.
    into.add(out.size() == 0 ? suffix : out.writeRaw(suffix, 0, suffix.length).toByteArray());
  }

  static LimitExceededException exploding(Key key, String index) {
    return new LimitExceededException(
        Text.format(
            "%s would have more than %,d index entries with %s. Shorten its lists, or give each list an index of its own: equalities on several are merged.",
            key, Limits.INDEX_ENTRIES, index));
  }
}
