package dev.kindred.benchmarks.features;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;

/** A program that makes one call of the entity API, to set beside a command of the command line. */
final class OneCall {
  private OneCall() {}

  /** Takes the store's URL, the case, and the size of a page. */
  public static void main(String[] args) {
    try (Store store = Store.open(args[0], Schema.of(Notes.BY_RANK))) {
      System.out.println(
          switch (args[1]) {
            case "get" -> store.get(Key.of("Note", 1)).orElseThrow();
            case "put" ->
                store.put(Entity.builder(Key.of("Note", 1_000_000)).set("rank", 1).build());
            case "page" -> store.list(Notes.TEAM.limit(Integer.parseInt(args[2])));
            case "count" -> store.count(Notes.TEAM);
            default -> throw new IllegalArgumentException(args[1]);
          });
    }
  }
}
