package dev.kindred.internal.query;

import dev.kindred.Cursor;
import dev.kindred.Filter;
import dev.kindred.InvalidCursorException;
import dev.kindred.InvalidInputException;
import dev.kindred.Sort;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.CursorToken;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes and opens the cursors of one query. They hold for it whatever the indexes and the backend.
 */
record Cursors(Plan plan, Scope scope, Supplier<Call> steps) {
  /**
   * The position of a cursor that leads on from the start of the results, or back from their end.
   */
  static final byte[] EDGE = {(byte) 0xFF};

  /** The position past which a cursor leads; null at the edge. */
  static byte @Nullable [] position(CursorToken token) {
    return Arrays.equals(token.position(), EDGE) ? null : token.position();
  }

  Supplier<Cursor> forwardFrom(byte[] position, long ordinal) {
    return lazily(false, position, ordinal);
  }

  Supplier<Cursor> backwardFrom(byte[] position, long ordinal) {
    return lazily(true, position, ordinal);
  }

  /** The secret is found at once, so that asking a page for a cursor never takes a request. */
  private Supplier<Cursor> lazily(boolean backward, byte[] position, long ordinal) {
    CursorSeal seal = scope.secrets().forSealing(steps);
    return () ->
        Cursor.parse(
            new CursorToken(fingerprint(plan.branches()), backward, ordinal, position)
                .encode(seal));
  }

  /** Decodes a cursor, and refuses it unless it holds a well-formed position of this query. */
  CursorToken open(Cursor cursor) {
    CursorToken token =
        CursorToken.decode(cursor.toString(), id -> scope.secrets().forOpening(id, steps));
    if (token.fingerprint() != fingerprint(plan.branches())
        && !(CursorToken.isPlain(cursor.toString()) && isOfOneBranch(token))) {
      throw new InvalidCursorException(
          "The cursor belongs to another query: its filters or order differ from those of "
              + plan.query());
    }
    if (position(token) != null && !isPosition(token.position())) {
      throw CursorToken.malformed("it holds no position of this query");
    }
    return token;
  }

  /**
   * What was one query in the first release may be a union now, as a search with accents is. Its
   * positions hold for the union.
   */
  private boolean isOfOneBranch(CursorToken token) {
    return plan.branches().stream()
        .anyMatch(branch -> fingerprint(List.of(branch)) == token.fingerprint());
  }

  private boolean isPosition(byte[] position) {
    List<Sort> sorts = plan.ordering().sorts();
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, 0);
    OrderedBytes out = new OrderedBytes();
    try {
      for (Sort sort : plan.isDistinct() ? sorts.subList(0, plan.ordering().distinct()) : sorts) {
        out.write(in.read(sort.descending()), sort.descending());
      }
      return Arrays.equals(
          position,
          plan.isDistinct()
              ? OrderedBytes.pastPrefix(out.toByteArray())
              : out.writePath(in.readPath("")).toByteArray());
    } catch (InvalidInputException e) {
      return false;
    }
  }

  /** Part of the cursor format. Hashes are summed where the order of writing has no meaning. */
  private long fingerprint(List<Branch> all) {
    OrderedBytes out = new OrderedBytes();
    long branches = 0;
    for (Branch branch : all) {
      long filters = 0;
      for (Filter filter : branch.conditions.filters) {
        filters +=
            hash(
                out.truncate(0)
                    .write(filter.property(), false)
                    .write(filter.operator().name(), false)
                    .write(filter.operand(), false));
      }
      branches +=
          hash(
              out.truncate(0)
                  .write(filters, false)
                  .write(branch.conditions.ancestor, false)
                  .write(branch.predicate != null, false));
    }
    out.truncate(0)
        .write(branches, false)
        .write(plan.query().namespace(), false)
        .write(plan.query().kind(), false);
    for (Sort sort : plan.ordering().sorts()) {
      out.write(sort.property(), sort.descending());
    }
    out.write((long) plan.ordering().distinct(), false);
    return hash(plan.query().isReversed() ? out.write(true, false) : out);
  }

  /** FNV-1a, with a final mix so that sums of hashes do not cancel. */
  private static long hash(OrderedBytes bytes) {
    long hash = 0xCBF29CE484222325L;
    for (byte b : bytes.toByteArray()) {
      hash = (hash ^ (b & 0xFF)) * 0x100000001B3L;
    }
    hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
    return hash ^ (hash >>> 29);
  }
}
