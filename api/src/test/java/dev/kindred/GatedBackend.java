package dev.kindred;

import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A remote backend whose lookups wait until a test answers them. Every key but "bad" is found. It
 * has no catalog, and does not count that key.
 */
final class GatedBackend implements Backend {
  /** One lookup that has arrived. Each entity says which request read it, counting from 1. */
  record Request(List<Key> keys, Consistency consistency, Thread sender, CountDownLatch gate) {
    void answer() {
      gate.countDown();
    }
  }

  private final BlockingQueue<Request> arrived = new LinkedBlockingQueue<>();
  final AtomicLong requests = new AtomicLong();
  volatile boolean open;

  Request next() throws InterruptedException {
    return arrived.take();
  }

  @Override
  public Traits traits() {
    return Traits.defaults().lookupKeys(100).writeKeys(100).writeBytes(1_000_000).parallelism(4);
  }

  @Override
  public Lookup lookup(List<Key> asked, Consistency consistency, Call call) {
    long number = requests.incrementAndGet();
    List<Key> keys = asked.stream().filter(key -> !key.equals(SystemKeys.CATALOG)).toList();
    Request request =
        new Request(keys, consistency, Thread.currentThread(), new CountDownLatch(open ? 0 : 1));
    arrived.add(request);
    try {
      if (!request.gate.await(call.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        throw new DeadlineExceededException(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("Interrupted", e);
    }
    call.count(1, keys.size(), 0);
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    for (Key key : keys) {
      if (key.hasName() && key.name().equals("bad")) {
        throw new StoreException("Cannot decode " + key);
      }
      found.put(
          key,
          new Versioned<>(Entity.builder(key).set("request", number).build(), Version.of("v")));
    }
    return Lookup.of(found);
  }

  @Override
  public void prepare(Schema schema, Call call) {}

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    throw new UnsupportedOperationException();
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return Set.of();
  }

  @Override
  public void dropIndex(Index index, Call call) {}

  @Override
  public void close() {}
}
