package dev.kindred.cache;

import static dev.kindred.cache.Node.KEY;
import static dev.kindred.cache.Node.KIND;
import static dev.kindred.cache.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisClient;

class RedisCacheTest extends TierContract {
  @RegisterExtension static final TestServer REDIS = TestServers.redis();

  private RedisClient redis;

  @Override
  CacheOptions options() {
    return patient(REDIS.port(), KIND);
  }

  @Override
  Node peer() {
    return node(options());
  }

  @BeforeEach
  void connect() {
    redis = closeLater(RedisClient.create("127.0.0.1", REDIS.port()));
    redis.flushAll();
  }

  @Test
  void whatOneProcessLoadedIsAHitForAnother() {
    reader.get();
    assertThat(writer.get()).isZero();
    assertThat(writer.loads).hasValue(0);
  }

  @Test
  void aProcessThatDoesNotCacheTheKindStillInvalidatesIt() {
    reader.awaitHit(0);
    node(patient(REDIS.port())).put(1);
    assertThat(reader.get()).isEqualTo(1);
  }

  @Test
  void aValueFilledAfterTheLockWasEvictedIsGoneOnceTheWriteEnds() {
    writer.aroundNextWrite(
        commit -> {
          redis.flushAll();
          reader.awaitHit(0);
          return commit.get();
        });
    writer.put(1);
    assertThat(redis.keys("*")).isEmpty();
    assertThat(reader.get()).isEqualTo(1);
  }

  @Test
  void theLockOfADeadWriterEnds() {
    reader.awaitHit(0);
    redis.hdel(entry(), "s");
    redis.hset(entry(), "wdead", "1");
    reader.awaitHit(0);
  }

  @Test
  void theStoreIsReadOnceTheLifetimeIsOver() {
    Node brief = node(options().lifetime(Duration.ofSeconds(30)));
    brief.awaitHit(0);
    assertThat(redis.pttl(entry())).isBetween(1L, 30_000L);
    redis.pexpire(entry(), 1);
    eventually(() -> brief.get() == 0 && brief.loads.get() == 2);
  }

  @Test
  void anEntryThatCannotBeReadIsAMiss() {
    reader.awaitHit(0);
    redis.hset(entry(), "s", "vgarbage");
    assertThat(reader.get()).isZero();
    assertThat(reader.loads).hasValue(2);
  }

  @Test
  void twoStoresCanShareAServer() {
    reader.awaitHit(0);
    assertThat(closeLater(new Node(new InMemoryBackend(), options())).store.get(KEY)).isEmpty();
    assertThat(reader.get()).isZero();
    assertThat(reader.loads).hasValue(1);
  }

  @Test
  void aUserWithAPasswordAndOnlyTheDocumentedCommandsIsEnough() {
    String user =
        "SETUSER app on >p@ss ~kindred:* +hello +ping +eval +evalsha +script|load +info +time +@hash +pexpire +pttl";
    redis.sendCommand(Protocol.Command.ACL, user.split(" "));
    Node limited =
        node(
            CacheOptions.redis("redis://app:p%40ss@" + REDIS.hostAndPort(), KIND)
                .timeout(Duration.ofSeconds(30)));
    limited.awaitHit(0);
    limited.put(1);
    limited.awaitHit(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ">pass ~* +@all -@dangerous",
        ">pass ~other:* +@all",
        ">pass ~* +@all -pttl",
        ">other ~* +@all"
      })
  void aUserWhoCannotRunTheScriptIsRefusedAtTheStart(String rules) {
    redis.sendCommand(Protocol.Command.ACL, ("SETUSER weak reset on " + rules).split(" "));
    CacheOptions weak =
        CacheOptions.redis("redis://weak:pass@" + REDIS.hostAndPort(), KIND)
            .timeout(Duration.ofSeconds(30));

    assertThatThrownBy(() -> node(weak))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("cannot hold the cache", "@dangerous");
  }

  @Test
  void aPasswordIsAskedForWithEachConnection() {
    AtomicReference<String> token = new AtomicReference<>("first");
    redis.sendCommand(Protocol.Command.ACL, "SETUSER iam reset on >first ~* +@all".split(" "));
    Node rotating =
        node(
            CacheOptions.redis("redis://iam:@" + REDIS.hostAndPort(), KIND)
                .password(token::get)
                .timeout(Duration.ofSeconds(30)));
    rotating.awaitHit(0);

    token.set("second");
    redis.sendCommand(Protocol.Command.ACL, "SETUSER iam <first >second".split(" "));
    redis.sendCommand(Protocol.Command.CLIENT, "KILL USER iam".split(" "));

    rotating.awaitHit(0);
  }

  @Test
  void aFullServerStillAnswersItsHits() {
    reader.awaitHit(0);
    long hits = reader.cache.stats().hits();
    redis.configSet("maxmemory", "1");
    try {
      assertThat(reader.store.getAll(List.of(Key.of(KIND, 2), KEY))).containsOnlyKeys(KEY);
      assertThat(reader.cache.stats().hits()).isEqualTo(hits + 1);
      writer.put(1);
      assertThat(reader.get()).isEqualTo(1);
    } finally {
      redis.configSet("maxmemory", "0");
    }
  }

  private String entry() {
    return redis.keys("*").iterator().next();
  }
}
