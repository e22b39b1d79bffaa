package dev.kindred.internal.query;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.spi.support.CursorToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts pages from a query's results. An ordinal is the number of results before a page. */
record Pages(Reading reading, Cursors cursors) {
  /** A page whose cursors are encoded only when asked for; a null stands for none. */
  private record Cut(
      Plan plan,
      List<Entity> items,
      @Nullable Supplier<Cursor> before,
      @Nullable Supplier<Cursor> after)
      implements Page<Entity> {
    @Override
    public Optional<Cursor> next() {
      return Optional.ofNullable(after).map(Supplier::get);
    }

    @Override
    public Optional<Cursor> previous() {
      plan.requireReversible();
      return Optional.ofNullable(before).map(Supplier::get);
    }

    @Override
    public String toString() {
      return "Page" + items;
    }
  }

  Page<Entity> read(int size, @Nullable Cursor cursor) {
    CursorToken from = cursor == null ? null : cursors.open(cursor);
    return from != null && from.backward() ? backward(size, from) : forward(size, from);
  }

  private Page<Entity> forward(int size, @Nullable CursorToken from) {
    long ordinal = from == null ? 0 : from.ordinal();
    long allowed = reading.plan().query().limit() - ordinal;
    byte[] after = from == null ? null : Cursors.position(from);
    List<Entity> items = new ArrayList<>();
    byte[] first = after == null ? null : Cursors.EDGE;
    byte[] last = null;
    if (allowed > 0) {
      // One result past the page tells whether another page follows.
      long wanted = Math.min(size + 1L, allowed);
      Results results =
          from == null ? Results.pastOffset(reading, wanted) : new Results(reading, after, wanted);
      while (items.size() < Math.min(size, allowed) && results.advance()) {
        first = after != null && items.isEmpty() ? results.position() : first;
        items.add(results.entity());
      }
      if (items.size() == size && allowed > size) {
        byte[] position = results.position();
        last = results.advance() ? position : null;
      }
    }
    return cut(items, ordinal, first, last);
  }

  /** The page before a cursor. If nothing is left there it is empty, and leads on to the start. */
  private Page<Entity> backward(int size, CursorToken from) {
    Query query = reading.plan().query();
    reading.plan().requireReversible();
    // Only the ordinal can tell where the results skipped by an offset begin.
    long allowed = query.offset() > 0 ? from.ordinal() : Long.MAX_VALUE;
    Results results = new Results(reading.turned(), Cursors.position(from), size + 1L);
    List<Entity> items = new ArrayList<>();
    byte[] first = null;
    byte[] last = null;
    while (items.size() < Math.min(size, allowed) && results.advance()) {
      first = results.position();
      last = items.isEmpty() ? first : last;
      items.add(results.entity());
    }
    Collections.reverse(items);
    boolean preceded = items.size() == size && allowed > size && results.advance();
    long ordinal = preceded ? Math.max(0, from.ordinal() - items.size()) : 0;
    // What followed when the cursor was made may be gone by now.
    boolean followed =
        Cursors.position(from) != null
            && ordinal + items.size() < query.limit()
            && new Results(reading.onlyKeys(), last, 1).advance();
    return cut(
        items,
        ordinal,
        preceded ? first : null,
        !followed ? null : last == null ? Cursors.EDGE : last);
  }

  /** A page that leads back from {@code first} and on from {@code last}, unless they are null. */
  private Page<Entity> cut(
      List<Entity> items, long ordinal, byte @Nullable [] first, byte @Nullable [] last) {
    return new Cut(
        reading.plan(),
        Collections.unmodifiableList(items),
        first == null ? null : cursors.backwardFrom(first, ordinal),
        last == null ? null : cursors.forwardFrom(last, ordinal + items.size()));
  }
}
