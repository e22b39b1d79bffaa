package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Claims;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Finds the rows that have the same values in a unique index, by staging their claims. */
final class Duplicates implements AutoCloseable {
  interface Found {
    void accept(Index index, long number, String reason);
  }

  private final Map<Index, Staging> claims = new LinkedHashMap<>();

  void add(long number, Entity row, Catalog catalog) throws IOException {
    for (Map.Entry<Key, Index> claim :
        Claims.of(row, catalog.uniqueIndexes(KindName.of(row.key()))).entrySet()) {
      Staging staged = claims.get(claim.getValue());
      if (staged == null) {
        staged = new Staging();
        claims.put(claim.getValue(), staged);
      }
      staged.add(
          number, Entity.builder(claim.getKey()).setUnindexed("row", row.key().toString()).build());
    }
  }

  /** Ends the adding, and reports up to so many duplicates of each index. */
  void report(int most, Found found) {
    claims.forEach(
        (index, staged) ->
            staged.seal(
                most,
                (later, earlier) ->
                    found.accept(
                        index,
                        later.number(),
                        later.entity().get("row")
                            + " has the same "
                            + String.join(", ", index.equalities())
                            + " as "
                            + earlier.entity().get("row")
                            + ", which "
                            + index
                            + " forbids")));
  }

  @Override
  public void close() throws IOException {
    for (Staging staged : claims.values()) {
      staged.close();
    }
  }
}
