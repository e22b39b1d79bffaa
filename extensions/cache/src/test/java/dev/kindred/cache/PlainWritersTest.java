package dev.kindred.cache;

import static dev.kindred.cache.Node.KEY;
import static dev.kindred.cache.Node.KIND;
import static dev.kindred.cache.Node.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.FeatureRequiredException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.conformance.Storage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Traits;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisClient;

/** What becomes of a process that writes a kind in Redis without having the cache. */
class PlainWritersTest extends Fleet {
  @RegisterExtension static final TestServer REDIS = TestServers.redis();

  private static final StoreOptions BRIEF =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(200), Duration.ofMillis(800));

  private static void assertRefused(Store plain) {
    assertThatThrownBy(() -> plain.put(item(KEY, 9)))
        .isInstanceOf(FeatureRequiredException.class)
        .hasMessageContainingAll("may not write Item", "cache:?store=");
  }

  private Store plain(Backend backend) {
    return closeLater(Store.open(Storage.of(backend).open(), Schema.of(), BRIEF));
  }

  @Test
  void itIsRefusedButMayReadAndWriteOtherKinds() {
    Store plain = plain(storage);
    plain.put(item(KEY, 1));
    Node cached = node(patient(REDIS.port(), KIND));
    cached.awaitHit(1);

    assertRefused(plain);
    assertRefused(node(CacheOptions.singleProcess(KIND)).store);
    plain.put(item(Key.of("Other", 1), 1));
    assertThat(plain.get(KEY)).contains(item(KEY, 1));
    assertThat(cached.get()).isEqualTo(1);
  }

  @Test
  void onARemoteStoreNothingIsCachedWhileItCanStillWrite() {
    Backend remote =
        new ForwardingBackend(storage) {
          @Override
          public Traits traits() {
            return super.traits().fenced(false);
          }
        };
    Store plain = plain(remote);
    plain.put(item(KEY, 0));
    Node cached = closeLater(new Node(remote, patient(REDIS.port(), KIND)));
    AtomicLong written = new AtomicLong();

    Node.eventually(
        () -> {
          try {
            plain.put(item(KEY, written.get() + 1));
            assertThat(cached.get()).isEqualTo(written.incrementAndGet());
            return false;
          } catch (FeatureRequiredException refused) {
            return true;
          }
        });

    cached.awaitHit(written.get());
    Node later = closeLater(new Node(remote, patient(REDIS.port(), KIND)));
    later.get();
    assertThat(later.loads).as("a later process does not wait again").hasValue(0);
  }

  @Test
  void theErrorGivesTheUrlWithoutThePassword() {
    closeLater(RedisClient.create("127.0.0.1", REDIS.port()))
        .sendCommand(Protocol.Command.ACL, "SETUSER named on >hunter2 ~* +@all".split(" "));
    String redis =
        URLEncoder.encode("redis://named:hunter2@" + REDIS.hostAndPort(), StandardCharsets.UTF_8);
    String url = "cache:?store=mem%3A&redis=" + redis;
    Store cached = closeLater(Store.open(url + "&kinds=" + KIND, Schema.of()));
    cached.applySchema();

    assertThat(cached.admin().toolkit().catalog().features())
        .singleElement()
        .extracting(Catalog.Feature::wayOut)
        .asString()
        .endsWith(url.replace("%3Ahunter2", ""));
  }

  @Test
  void aKindThatIsCachedNoLongerCanBeGivenBack() {
    Store plain = plain(storage);
    plain.put(item(KEY, 1));
    Node forgotten = node(brisk(REDIS.port()));
    forgotten.awaitHit(1);

    node(brisk(REDIS.port())).cache.stopCaching(KIND);
    plain.put(item(KEY, 2));

    forgotten.awaitHit(2);
    assertRefused(plain);
  }

  @Test
  void aStoreOfTheFirstReleaseStaysOpenToItsProcessesUntilTheUpgrade() {
    Store plain = plain(storage);
    plain.put(item(KEY, 1));
    Catalog released = plain.admin().toolkit().catalog().withEra(Catalog.Era.RELEASED);
    plain.system().put(released.next().toEntity());
    Node cached = node(patient(REDIS.port(), KIND));
    cached.awaitHit(1);
    assertThat(plain.admin().toolkit().catalog().era()).isEqualTo(Catalog.Era.RELEASED);

    plain.admin().upgrade();

    Node.eventually(
        () -> cached.get() == 1 && !plain.admin().toolkit().catalog().features().isEmpty());
    assertRefused(plain);
  }
}
