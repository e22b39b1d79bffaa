package dev.kindred.benchmarks.shapes;

import dev.kindred.Entity;
import dev.kindred.Mapper;
import dev.kindred.Page;
import dev.kindred.benchmarks.Calls;
import dev.kindred.benchmarks.Calls.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * One job, done by Kindred and by its peer.
 *
 * @param readBack for a write, the read that shows what it did, given the same random numbers
 */
record Case(String name, Call ours, Call theirs, @Nullable Case readBack) {

  private static final int CHECKS = 3;

  Case(String name, Call ours, Call theirs) {
    this(name, ours, theirs, null);
  }

  /** Fails unless both sides give the same results, and some are not empty. */
  void check() throws Exception {
    boolean anything = false;
    for (int seed = 0; seed < CHECKS; seed++) {
      Object found = plain(ours.run(new SplittableRandom(seed)));
      Object expected = plain(theirs.run(new SplittableRandom(seed)));
      if (readBack != null) {
        found = plain(readBack.ours.run(new SplittableRandom(seed)));
        expected = plain(readBack.theirs.run(new SplittableRandom(seed)));
      }
      if (!found.equals(expected)) {
        throw new IllegalStateException(name + ": Kindred gave " + found + ", not " + expected);
      }
      anything |= !found.equals(List.of());
    }
    if (!anything) {
      throw new IllegalStateException(name + " found nothing");
    }
  }

  /** The microseconds of Kindred's call, then of the peer's. */
  List<Double> micros() throws Exception {
    List<Call> sides = List.of(ours, theirs);
    return readBack == null ? Calls.micros(sides) : Calls.microsInStep(sides);
  }

  /** A result in the form that the peer gives. */
  private static Object plain(Object result) {
    if (result instanceof Optional<?> optional) {
      return plain(optional.orElseThrow());
    } else if (result instanceof OptionalDouble optional) {
      return plain(optional.orElseThrow());
    } else if (result instanceof Number number) {
      return Math.round(number.doubleValue() * 1e6);
    } else if (result instanceof Page<?> page) {
      return plain(page.items());
    } else if (result instanceof List<?> list) {
      return list.stream().map(Case::plain).toList();
    } else if (result instanceof Entity entity) {
      return plain(entity);
    }
    return result;
  }

  private static Object plain(Entity entity) {
    if (!entity.isPartial()) {
      return entity.key().kind().equals("Ticket")
          ? Mapper.of(Ticket.class).fromEntity(entity)
          : Mapper.of(Ticket.Attachment.class).fromEntity(entity);
    }
    List<Object> columns = new ArrayList<>(List.of(entity.key()));
    entity.names().forEach(name -> columns.add(entity.get(name)));
    return entity.size() == 0 ? entity.key() : plain(columns);
  }
}
