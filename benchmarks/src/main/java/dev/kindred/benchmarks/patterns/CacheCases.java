package dev.kindred.benchmarks.patterns;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.cache.CacheOptions;
import dev.kindred.cache.CachingBackend;
import dev.kindred.spi.Backend;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gets and puts with and without a cache. The store is the Datastore emulator with 5 ms added to
 * each round trip; Redis is on loopback with nothing added.
 */
final class CacheCases {
  private static final String KIND = "Product";
  private static final int ENTITIES = 50;
  private static final int WARM_UP_ROUNDS = 200;
  private static final WallClock CLOCK = new WallClock(1, 3);
  private static final List<Entity> PRODUCTS =
      IntStream.rangeClosed(1, ENTITIES).mapToObj(CacheCases::product).toList();

  private CacheCases() {}

  static void run(Results results) throws Exception {
    try (TestServer datastore = TestServers.datastore().unshared();
        TestServer redis = TestServers.redis().unshared();
        FaultProxy proxy = FaultProxy.grpc(datastore.endpoint())) {
      String url = "datastore://cache?endpoint=" + proxy.hostAndPort();
      try (Store plain = Store.open(url.replace("//cache", "//plain"), Schema.of());
          Store shared = open(url, CacheOptions.redis("redis://" + redis.hostAndPort(), KIND))) {
        for (Store store : List.of(plain, shared)) {
          store.applySchema();
          store.putAll(PRODUCTS);
        }
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
          getEach(shared);

          if (round % 40 == 0) {
            getEach(plain);
          }
        }
        proxy.delay(Duration.ofMillis(5));
        results.add(
            ENTITIES + " gets that hit Redis",
            "Kindred, no cache",
            CLOCK.compare(() -> getEach(shared), () -> getEach(plain)),
            10);

        List<Entity> some = PRODUCTS.subList(0, ENTITIES / 2);
        results.add(
            some.size() + " puts that lock in Redis",
            "Kindred, no cache",
            CLOCK.compare(() -> some.forEach(shared::put), () -> some.forEach(plain::put)),
            Results.NO_TARGET);
      }
    }
  }

  private static Store open(String url, CacheOptions options) {
    return Store.open(new CachingBackend(Backend.open(url), options), Schema.of());
  }

  private static void getEach(Store store) {
    for (Entity product : PRODUCTS) {
      if (store.get(product.key()).isEmpty()) {
        throw new IllegalStateException(product.key() + " is missing");
      }
    }
  }

  private static Entity product(int id) {
    return Entity.builder(Key.of(KIND, id))
        .set("name", "product " + id)
        .set("price", 100L * id)
        .setUnindexed("description", "x".repeat(1_000))
        .build();
  }
}
