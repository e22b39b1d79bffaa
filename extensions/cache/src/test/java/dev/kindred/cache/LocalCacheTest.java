package dev.kindred.cache;

import static dev.kindred.cache.Node.KIND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.Lookup;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalCacheTest extends TierContract {
  private final AtomicLong nanos = new AtomicLong();

  @Override
  CacheOptions options() {
    return CacheOptions.singleProcess(KIND).lifetime(Duration.ofSeconds(60)).ticker(nanos::get);
  }

  @Override
  Node peer() {
    return reader;
  }

  @Test
  void theStoreIsReadOnceTheLifetimeIsOver() {
    reader.awaitHit(0);
    advance(59);
    reader.get();
    assertThat(reader.loads).hasValue(1);
    advance(2);
    reader.get();
    assertThat(reader.loads).hasValue(2);
  }

  @Test
  void stalenessCountsFromTheStartOfTheLoad() {
    Node tolerant = node(CacheOptions.tolerating(Duration.ofSeconds(5), KIND).ticker(nanos::get));
    tolerant.aroundNextLoad(
        load -> {
          Lookup old = load.get();
          writer.put(1);
          advance(4);
          return old;
        });
    tolerant.awaitHit(0);
    advance(1);
    assertThat(tolerant.get()).isEqualTo(1);
  }

  @Test
  void invalidateAllForgetsEverything() {
    reader.awaitHit(0);
    node(options()).put(1);
    reader.cache.invalidateAll();
    assertThat(reader.get()).isEqualTo(1);
  }

  @Test
  void itKeepsWithinItsBytes() {
    Node small = node(options().localBytes(10_000));
    List<Key> keys = IntStream.rangeClosed(1, 500).mapToObj(n -> Key.of(KIND, n)).toList();
    small.store.getAll(keys);
    small.store.getAll(keys);
    assertThat(small.cache.stats().hits()).isLessThan(50);
  }

  @Test
  void aProcessThatIsRestoredFromASnapshotForgetsItsEntries() {
    AtomicBoolean restored = new AtomicBoolean();
    Tier tier =
        new LocalTier(
            kind -> true,
            Duration.ofSeconds(5),
            10_000,
            nanos::get,
            start -> !restored.getAndSet(false));
    Call call = Call.within(Duration.ofMinutes(1));
    tier.read(List.of(Node.KEY), call).fill().accept(Map.of(Node.KEY, new byte[1]));
    assertThat(tier.read(List.of(Node.KEY), call).hits()).hasSize(1);

    restored.set(true);

    assertThat(tier.read(List.of(Node.KEY), call).hits()).isEmpty();
  }

  private void advance(int seconds) {
    nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }
}
