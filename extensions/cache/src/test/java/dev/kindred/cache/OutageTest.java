package dev.kindred.cache;

import static dev.kindred.cache.Node.KEY;
import static dev.kindred.cache.Node.KIND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Lookup;
import dev.kindred.testing.DelayProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.RedisClient;

class OutageTest extends Fleet {
  @RegisterExtension static final TestServer REDIS = TestServers.redis();

  private final DelayProxy link = closeLater(DelayProxy.tcp(REDIS.endpoint(), Duration.ZERO));

  @Test
  void aWriterCutOffFromARedisThatOthersReachLeavesNothingStale() {
    Node reader = node(brisk(REDIS.port()));
    Node writer = node(brisk(link.port()));
    writer.put(0);
    reader.awaitHit(0);
    link.close();
    // Long enough to renew the permit.
    Call outage = Call.within(Duration.ofSeconds(2));
    long value = 0;
    do {
      writer.put(++value);
      assertThat(reader.get()).isEqualTo(value);
    } while (!outage.expired());
    reader.awaitHit(value);
  }

  @Test
  void aValueLoadedUnderALockWhoseReleaseFailsIsNeverCached() {
    RedisClient redis = connect(REDIS);
    redis.flushAll();
    Node reader = node(brisk(REDIS.port()));
    // It must not give up on its lock because the machine is slow.
    Node writer = node(brisk(link.port()).timeout(Duration.ofMillis(600)));
    writer.put(1);
    CompletableFuture<Void> locked = new CompletableFuture<>();
    CompletableFuture<Void> loaded = new CompletableFuture<>();
    writer.aroundNextWrite(
        commit -> {
          locked.complete(null);
          loaded.join();
          link.close();
          return commit.get();
        });
    reader.aroundNextLoad(
        load -> {
          var write = CompletableFuture.runAsync(() -> writer.put(2));
          locked.join();
          Lookup old = load.get();
          loaded.complete(null);
          write.join();
          return old;
        });
    assertThat(reader.get()).isEqualTo(1);
    assertThat(redis.keys("*"))
        .noneMatch(key -> String.valueOf(redis.hget(key, "s")).startsWith("v"));
    reader.awaitHit(2);
  }

  @Test
  void anEvictedLockAndAFailedReleaseTogetherLeaveNothingStale() {
    Node reader = node(brisk(REDIS.port()));
    Node writer = node(brisk(link.port()));
    writer.put(1);
    writer.aroundNextWrite(
        commit -> {
          connect(REDIS).flushAll();
          reader.awaitHit(1);
          link.close();
          return commit.get();
        });
    writer.put(2);
    reader.awaitHit(2);
  }

  @Test
  void aWriteThatCanTellNeitherRedisNorTheStoreIsNotAcknowledged() {
    TestServer server = closeLater(REDIS.unshared().start());
    Node writer = node(patient(server.port(), Node.KIND));
    writer.put(1);
    writer.awaitHit(1);
    writer.aroundNextWrite(
        commit -> {
          // The server that has the lock is gone for good, which shows without a timeout.
          server.stop();
          server.start();
          writer.refusesSystemWrites = true;
          return commit.get();
        });
    assertThatThrownBy(() -> writer.put(2)).isInstanceOf(CommitUnknownException.class);
  }

  @Test
  void aRestartFromAnOldSnapshotBringsNothingBack() {
    TestServer server = closeLater(REDIS.unshared().start());
    Node node = node(brisk(server.port()));
    node.put(0);
    node.awaitHit(0);
    RedisClient before = connect(server);
    String entry = before.keys("*").iterator().next();
    byte[] snapshot = before.dump(entry);
    node.put(1);
    server.stop();
    server.start();
    connect(server).restore(entry, 0, snapshot);
    node.awaitHit(1);
  }

  @Test
  void anApplicationStartsAndRunsWithoutRedisAndCachesOnceItIsThere() {
    TestServer server = closeLater(REDIS.unshared().start());
    server.stop();
    Node node = node(brisk(server.port()));
    assertThat(node.store.get(KEY)).isEmpty();
    node.put(1);
    assertThat(node.get()).isEqualTo(1);
    server.start();
    // Writes that go on must not keep the cache suspended.
    Node.eventually(
        () -> {
          node.put(2);
          return node.get() + node.get() == 4 && node.cache.stats().hits() > 0;
        });
  }

  @Test
  void processesOnTwoServersSeeEachOthersWrites() {
    Node here = node(brisk(REDIS.port()));
    Node there = node(brisk(closeLater(REDIS.unshared().start()).port()));
    here.put(0);
    here.awaitHit(0);
    there.put(1);
    assertThat(here.get()).isEqualTo(1);
    there.awaitHit(1);
    here.put(2);
    assertThat(there.get()).isEqualTo(2);
  }

  @Test
  void getsStopWaitingForASlowRedis() {
    Node node = node(brisk(link.port()));
    node.put(0);
    node.awaitHit(0);
    link.delay(Duration.ofMinutes(5));
    Call patience = Call.within(Duration.ofSeconds(30));
    for (int i = 0; i < 1000; i++) {
      assertThat(node.get()).isZero();
    }
    assertThat(patience.expired()).as("each get waited for its timeout").isFalse();
    link.delay(Duration.ZERO);
    node.awaitHit(0);
  }

  @Test
  void invalidateAllReachesEveryProcess() {
    Node reader = node(brisk(REDIS.port()));
    reader.put(0);
    reader.awaitHit(0);
    storage.commit(
        List.of(Catalog.EMPTY.put(Node.item(KEY, 1))),
        Catalog.EMPTY,
        Call.within(Duration.ofMinutes(1)));
    node(CacheOptions.redis("redis://" + REDIS.hostAndPort(), KIND)).cache.invalidateAll();
    reader.awaitHit(1);
  }

  @Test
  void noReadIsStaleWhileEntriesAreEvictedAndTheWritersLinkComesAndGoes() {
    Node reader = node(brisk(REDIS.port()));
    Node writer = node(brisk(link.port()).timeout(Duration.ofMillis(20)));
    RedisClient redis = connect(REDIS);
    AtomicLong acknowledged = new AtomicLong();
    writer.put(0);
    reader.awaitHit(0);
    var writes =
        CompletableFuture.runAsync(
            () -> {
              for (int value = 1; value <= 600; value++) {
                link.delay(Duration.ofMillis(value / 10 == 50 ? 300 : 0));
                writer.put(value);
                acknowledged.set(value);
              }
            });
    for (int read = 0; !writes.isDone(); read++) {
      long floor = acknowledged.get();
      assertThat(reader.get()).isGreaterThanOrEqualTo(floor);
      if (read % 3 == 0) {
        redis.flushAll();
      }
    }
    writes.join();
    reader.awaitHit(600);
  }

  private RedisClient connect(TestServer server) {
    return closeLater(RedisClient.create("127.0.0.1", server.port()));
  }
}
