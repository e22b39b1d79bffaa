package dev.kindred.cache;

import static dev.kindred.cache.Node.KIND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.spi.Lookup;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoadsTest extends Fleet {
  private final Node node = node(CacheOptions.singleProcess(KIND));

  @Test
  void aGetNeverJoinsALoadThatBeganBeforeIt() throws InterruptedException {
    node.put(0);
    List<Long> seen = new CopyOnWriteArrayList<>();
    List<Thread> readers =
        Stream.generate(() -> new Thread(() -> seen.add(node.get()))).limit(16).toList();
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
    assertThat(seen).hasSize(16).containsOnly(1L);
  }

  @Test
  void aStalledLoadHoldsUpOthersOnlyBrieflyAndTheyShareTheNext() {
    node.put(0);
    node.aroundNextLoad(
        stalled -> {
          node.aroundNextLoad(
              load -> {
                LockSupport.parkNanos(700_000_000);
                return load.get();
              });
          List<CompletableFuture<Long>> gets =
              Stream.generate(
                      () ->
                          CompletableFuture.supplyAsync(node::get, get -> new Thread(get).start()))
                  .limit(16)
                  .toList();
          assertThat(gets).allMatch(get -> get.join() == 0);
          return stalled.get();
        });
    assertThat(node.get()).isZero();
    assertThat(node.loads).hasValueLessThan(8);
  }
}
