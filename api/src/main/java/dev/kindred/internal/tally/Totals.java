package dev.kindred.internal.tally;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What some entities add up to, or a change of that.
 *
 * @param numbers how many entities they are; then for each summed property, how many of them hold a
 *     long there, and the sum of those. Zeros at the end are left out.
 */
public record Totals(List<BigInteger> numbers) {
  public static final Totals ZERO = new Totals(List.of());

  public Totals {
    int size = numbers.size();
    while (size > 0 && numbers.get(size - 1).signum() == 0) {
      size--;
    }
    numbers = List.copyOf(numbers.subList(0, size));
  }

  /** Those of one entity. */
  static Totals of(Entity entity, List<String> sums) {
    List<BigInteger> numbers = new ArrayList<>(List.of(BigInteger.ONE));
    for (String property : sums) {
      Object value = Values.projected(entity, property);
      numbers.add(value instanceof Long ? BigInteger.ONE : BigInteger.ZERO);
      numbers.add(value instanceof Long whole ? BigInteger.valueOf(whole) : BigInteger.ZERO);
    }
    return new Totals(numbers);
  }

  /** What a record of totals or a marker holds; zero if there is none. */
  public static Totals in(@Nullable Versioned<Entity> record) {
    return record == null
        ? ZERO
        : new Totals(
            SystemRecords.readable(record.value(), 1).getList("totals", String.class).stream()
                .map(BigInteger::new)
                .toList());
  }

  /** Starts a record of stored format 1. The numbers are text, as a sum may pass 64 bits. */
  public Entity.Builder toRecord(Key key) {
    return SystemRecords.builder(key, 1)
        .setUnindexed("totals", numbers.stream().map(BigInteger::toString).toList());
  }

  public Totals plus(Totals other) {
    return new Totals(
        IntStream.range(0, Math.max(numbers.size(), other.numbers.size()))
            .mapToObj(i -> at(i).add(other.at(i)))
            .toList());
  }

  public Totals negated() {
    return new Totals(numbers.stream().map(BigInteger::negate).toList());
  }

  public boolean isZero() {
    return numbers.isEmpty();
  }

  public long count() {
    return at(0).longValue();
  }

  /** How many entities hold a long in the summed property at a position. */
  public long summands(int position) {
    return at(1 + 2 * position).longValue();
  }

  public BigInteger sum(int position) {
    return at(2 + 2 * position);
  }

  private BigInteger at(int position) {
    return position < numbers.size() ? numbers.get(position) : BigInteger.ZERO;
  }
}
