package dev.kindred.cache;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one load of a key at a time. A load that began before a call may have missed a write that
 * the caller knows of, so the callers who find one under way wait for it, and share the next.
 */
final class Loads {
  /** A load that takes longer than this is not waited for. */
  private static final Duration STALLED = Duration.ofSeconds(1);

  private static final class Flight {
    final long ticket;
    final CountDownLatch landed = new CountDownLatch(1);
    volatile @Nullable Lookup answer;

    Flight(long ticket) {
      this.ticket = ticket;
    }
  }

  private final Backend store;
  private final Supplier<Duration> longestWait;
  private final AtomicLong tickets = new AtomicLong();
  private final Map<Key, Flight> flights = new ConcurrentHashMap<>();

  Loads(Backend store) {
    this(store, () -> STALLED);
  }

  /** As above, with the time that each wait for others' loads may take. */
  Loads(Backend store, Supplier<Duration> longestWait) {
    this.store = store;
    this.longestWait = longestWait;
  }

  Lookup load(List<Key> keys, Call call) {
    long arrival = tickets.incrementAndGet();
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    List<Key> deferred = new ArrayList<>();
    for (List<Key> left = keys; !left.isEmpty(); ) {
      Flight mine = new Flight(tickets.incrementAndGet());
      List<Key> own = new ArrayList<>();
      Map<Key, Flight> others = new HashMap<>();
      for (Key key : left) {
        Flight other = flights.putIfAbsent(key, mine);
        if (other == null) {
          own.add(key);
        } else {
          others.put(key, other);
        }
      }
      if (!own.isEmpty()) {
        Lookup answer = fly(mine, own, call);
        found.putAll(answer.found());
        deferred.addAll(answer.deferred());
      }
      left = new ArrayList<>();
      Call patience = call.endingBy(System.nanoTime() + longestWait.get().toNanos());
      for (Map.Entry<Key, Flight> other : others.entrySet()) {
        Key key = other.getKey();
        Lookup answer = await(key, other.getValue(), patience, call);
        if (answer == null || other.getValue().ticket < arrival) {
          left.add(key);
        } else if (answer.found().containsKey(key)) {
          found.put(key, answer.found().get(key));
        } else if (answer.deferred().contains(key)) {
          deferred.add(key);
        }
      }
    }
    return new Lookup(found, deferred);
  }

  private Lookup fly(Flight flight, List<Key> keys, Call call) {
    try {
      Lookup answer = store.lookup(keys, Consistency.CACHED, call);
      flight.answer = answer;
      return answer;
    } finally {
      keys.forEach(key -> flights.remove(key, flight));
      flight.landed.countDown();
    }
  }

  /** The flight's answer, or null if it failed or stalled. */
  private @Nullable Lookup await(Key key, Flight flight, Call patience, Call call) {
    try {
      if (flight.landed.await(patience.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        return flight.answer;
      } else if (!call.expired()) {
        flights.remove(key, flight);
        return null;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw Backoff.timedOut(null);
  }
}
