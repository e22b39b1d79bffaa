package dev.kindred.cache;

import static dev.kindred.cache.Node.KIND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.Lookup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoadsTest extends Fleet {
  private static final int READERS = 16;

  private final Node node = node(CacheOptions.singleProcess(KIND));

  @Test
  void aGetNeverJoinsALoadThatBeganBeforeIt() throws InterruptedException {
    node.put(0);
    List<Long> seen = new CopyOnWriteArrayList<>();
    List<Thread> readers =
        Stream.generate(() -> new Thread(() -> seen.add(node.get()))).limit(READERS).toList();
    node.aroundNextLoad(
        load -> {
          Lookup old = load.get();
          node.put(1);
          readers.forEach(Thread::start);
          Node.eventually(
              () ->
                  readers.stream()
                      .allMatch(
                          reader ->
                              reader.getState() == Thread.State.TIMED_WAITING
                                  || !reader.isAlive()));
          return old;
        });
    assertThat(node.get()).isZero();
    for (Thread reader : readers) {
      reader.join();
    }
    assertThat(seen).hasSize(READERS).containsOnly(1L);
  }

  @Test
  void aStalledLoadHoldsUpOthersOnlyBriefly() {
    node.put(0);
    node.aroundNextLoad(
        stalled -> {
          assertThat(fromManyThreads(node::get)).containsOnly(0L);
          return stalled.get();
        });
    assertThat(node.get()).isZero();
  }

  @Test
  void thoseWhoGiveUpOnALoadShareTheNext() {
    node.put(0);
    List<Key> keys = List.of(Node.KEY);
    Call call = Call.within(Duration.ofMinutes(1));
    AtomicInteger waits = new AtomicInteger();
    Supplier<Duration> longestWait =
        () -> {
          if (waits.incrementAndGet() > READERS) {
            return call.remaining();
          }
          // They all find the stalled load, before any gives up on it.
          Node.eventually(() -> waits.get() >= READERS);
          return Duration.ZERO;
        };
    Loads loads = new Loads(node.belowTheCache, longestWait);
    node.aroundNextLoad(
        stalled -> {
          node.aroundNextLoad(
              next -> {
                Node.eventually(() -> waits.get() == 2 * READERS - 1);
                return next.get();
              });
          assertThat(fromManyThreads(() -> loads.load(keys, call)))
              .allMatch(answer -> answer.found().containsKey(Node.KEY));
          return stalled.get();
        });
    node.loads.set(0);

    loads.load(keys, call);

    assertThat(node.loads).hasValue(2);
  }

  private static <T> List<T> fromManyThreads(Supplier<T> read) {
    List<CompletableFuture<T>> reads =
        Stream.generate(() -> CompletableFuture.supplyAsync(read, task -> new Thread(task).start()))
            .limit(READERS)
            .toList();
    return reads.stream().map(CompletableFuture::join).toList();
  }
}
