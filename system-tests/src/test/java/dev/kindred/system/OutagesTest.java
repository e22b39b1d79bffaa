package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.UnavailableException;
import dev.kindred.Usage;
import dev.kindred.Write;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Backoff;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the Store does when a server is down, stalls or loses replies. */
@Timeout(60)
class OutagesTest {
  private static final Entity ITEM = Entity.builder(Key.of("Item", 1)).build();
  private static final StoreOptions HASTY = StoreOptions.defaults().timeout(Duration.ofMillis(300));

  private static class Remote extends ForwardingBackend {
    Remote() {
      super(new InMemoryBackend());
    }

    @Override
    public Traits traits() {
      return Traits.defaults();
    }
  }

  /** Waits as a request that gets no answer does. */
  private static UnavailableException hang(Call call) {
    while (!call.expired() && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(call.remaining().toNanos());
    }
    return Backoff.timedOut(null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dynamodb://table?region=us-east-1&",
        "datastore://project?",
        "spanner://project/instance/database?"
      })
  void applySchemaOnAServerThatIsDownEndsAtTheTimeout(String url) throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (Store store = Store.open(url + "endpoint=127.0.0.1:" + port, Schema.of(), HASTY)) {
      assertThatThrownBy(store::applySchema).isInstanceOf(UnavailableException.class);
      assertThatThrownBy(store::ping).isInstanceOf(UnavailableException.class);
      assertThat(Thread.interrupted()).isFalse();
    }
  }

  @Test
  void aLongStepGoesOnWhileTheStoreAnswersAndEndsWhenItStops() {
    AtomicInteger answers = new AtomicInteger();
    Backend dying =
        new Remote() {
          @Override
          public void prepare(Schema schema, Call call) {
            throw hang(call);
          }

          @Override
          public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
            if (answers.get() == 8) {
              throw hang(call);
            }
            answers.incrementAndGet();
            return super.lookup(keys, consistency, call);
          }
        };
    try (Store store = Store.open(dying, Schema.of(), HASTY)) {
      assertThatThrownBy(store::applySchema).isInstanceOf(DeadlineExceededException.class);
    }
    assertThat(answers).as("probes answered, a quarter of the timeout apart").hasValue(8);
  }

  @Test
  void aStalledReadIsSentAgainLongBeforeTheDeadline() {
    AtomicBoolean stall = new AtomicBoolean();
    Backend stalling =
        new Remote() {
          @Override
          public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
            if (stall.getAndSet(false)) {
              assertThat(call.remaining()).isLessThan(Duration.ofSeconds(5));
              throw hang(call);
            }
            return super.lookup(keys, consistency, call);
          }
        };
    try (Store store = Store.open(stalling, Schema.of())) {
      store.put(ITEM);
      IntStream.range(0, 100).forEach(i -> store.get(ITEM.key()));
      stall.set(true);
      Usage usage = new Usage();
      assertThat(store.metered(usage).get(ITEM.key())).contains(ITEM);
      assertThat(usage.retries()).isEqualTo(1);
    }
  }

  @Test
  void aStalledCountIsSentAgainOnceAndThenHasAllTheTime() {
    AtomicBoolean stall = new AtomicBoolean();
    AtomicReference<Duration> given = new AtomicReference<>();
    Backend stalling =
        new Remote() {
          @Override
          public OptionalLong count(Scan scan, Call call) {
            given.set(call.remaining());
            if (stall.getAndSet(false)) {
              assertThat(call.remaining()).isLessThan(Duration.ofSeconds(5));
              throw hang(call);
            }
            return super.count(scan, call);
          }
        };
    try (Store opened = Store.open(stalling, Schema.of())) {
      Store store = opened.withTimeout(Duration.ofHours(1));
      Query all = Query.of(ITEM.key().kind());
      store.put(ITEM);
      IntStream.range(0, 100).forEach(i -> store.count(all));
      stall.set(true);
      assertThat(store.count(all)).isOne();
      assertThat(given.get()).isGreaterThan(Duration.ofMinutes(30));
    }
  }

  @Test
  void blindWritesAreResentOnlyIfTheApplicationChoosesSo() {
    AtomicInteger losses = new AtomicInteger();
    Backend lossy =
        new Remote() {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            return losses.getAndUpdate(left -> Math.max(0, left - 1)) > 0
                ? Outcome.unknown(null)
                : super.commit(mutations, catalog, call);
          }

          @Override
          public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
            return mutations.stream().map(each -> commit(List.of(each), catalog, call)).toList();
          }
        };
    try (Store careful = Store.open(lossy, Schema.of());
        Store resending =
            Store.open(lossy, Schema.of(), StoreOptions.defaults().resendBlindWrites())) {
      careful.applySchema();
      losses.set(2);
      assertThatThrownBy(() -> careful.put(ITEM)).isInstanceOf(CommitUnknownException.class);
      assertThatThrownBy(() -> careful.insert(ITEM)).isInstanceOf(CommitUnknownException.class);
      losses.set(2);
      resending.put(ITEM);
      assertThat(careful.get(ITEM.key())).isPresent();
      losses.set(2);
      resending.deleteAll(List.of(ITEM.key()));
      assertThat(careful.get(ITEM.key())).isEmpty();

      losses.set(1);
      assertThat(careful.get(resending.insert(ITEM))).isPresent();

      losses.set(Integer.MAX_VALUE);
      assertThat(
              resending
                  .withTimeout(Duration.ofSeconds(1))
                  .write(List.of(Write.put(ITEM)))
                  .get(0)
                  .error())
          .isInstanceOf(CommitUnknownException.class);
    }
  }
}
