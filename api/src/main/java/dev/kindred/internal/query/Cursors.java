package dev.kindred.internal.query;

import dev.kindred.Cursor;
import dev.kindred.Filter;
import dev.kindred.InvalidInputException;
import dev.kindred.Sort;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.support.CursorToken;
import java.util.Arrays;
import java.util.List;

/** Ties cursors to the meaning of a query, whatever the indexes and the backend. */
final class Cursors {
  /** The position of a backward cursor that starts from the last result. */
  static final byte[] END = {(byte) 0xFF};

  private Cursors() {}

  static Cursor create(Plan plan, boolean backward, long ordinal, byte[] position) {
    return Cursor.parse(new CursorToken(fingerprint(plan), backward, ordinal, position).encode());
  }

  /** Decodes a cursor, and refuses it unless it holds a well-formed position of this query. */
  static CursorToken open(Plan plan, Cursor cursor) {
    CursorToken token = CursorToken.decode(cursor.toString());
    if (token.fingerprint() != fingerprint(plan)) {
      throw new InvalidInputException(
          "The cursor belongs to another query: its filters or order differ from those of "
              + plan.query());
    }
    if (!(token.backward() && Arrays.equals(token.position(), END))
        && !isPosition(plan, token.position())) {
      throw CursorToken.malformed("it holds no position of this query");
    }
    return token;
  }

  private static boolean isPosition(Plan plan, byte[] position) {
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
  private static long fingerprint(Plan plan) {
    OrderedBytes out = new OrderedBytes();
    long branches = 0;
    for (Branch branch : plan.branches()) {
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
    return hash(out.write((long) plan.ordering().distinct(), false));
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
