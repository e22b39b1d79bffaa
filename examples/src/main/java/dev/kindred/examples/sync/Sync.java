package dev.kindred.examples.sync;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.patterns.ChangeFeed;
import dev.kindred.patterns.TaskWorker;
import java.time.Duration;
import java.util.Random;
import java.util.random.RandomGenerator;

/**
 * Runs a writer or a worker until it is killed. Whenever either dies, the next worker brings the
 * second store to the state of the first.
 */
public final class Sync {
  static final Schema SCHEMA = Schema.feed("sync", "Item");
  private static final int ITEMS = 200;

  private Sync() {}

  public static void main(String[] arguments) {
    if (arguments.length == 2 && arguments[0].equals("write")) {
      writeForEver(open(arguments[1], SCHEMA));
    } else if (arguments.length == 3 && arguments[0].equals("follow")) {
      follow(open(arguments[1], SCHEMA), open(arguments[2], Schema.of()));
    } else {
      System.err.println("Usage: Sync write STORE_URL, or Sync follow STORE_URL SECOND_URL");
      System.exit(2);
    }
  }

  static Store open(String url, Schema schema) {
    Store store = Store.open(url, schema);
    store.applySchema();
    return store;
  }

  /** Ordinary writes, which know nothing of the feed. */
  private static void writeForEver(Store store) {
    RandomGenerator random = new Random();
    while (true) {
      Key key = Key.of("Item", random.nextInt(ITEMS) + 1);
      if (random.nextInt(5) == 0) {
        store.delete(key);
      } else if (!store.patch(Patch.of(key).add("stock", 1))) {
        store.put(Entity.builder(key).set("stock", 1).build());
      }
    }
  }

  /** Starts a worker. The copy of a deleted item stays, without the item, to keep its number. */
  static TaskWorker follow(Store store, Store second) {
    // doc:start feed-copy
    return ChangeFeed.of(store, "sync")
        .lease(Duration.ofSeconds(2))
        .start(
            change ->
                second.transact(
                    tx -> {
                      long seen =
                          tx.get(change.key()).map(copy -> copy.getLong("number")).orElse(0L);
                      if (change.number() > seen) {
                        tx.put(
                            Entity.builder(change.key())
                                .set("number", change.number())
                                .setUnindexed("item", change.entity().orElse(null))
                                .build());
                      }
                    }));
    // doc:end
  }
}
