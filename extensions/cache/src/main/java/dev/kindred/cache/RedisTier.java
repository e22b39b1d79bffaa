package dev.kindred.cache;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The shared tier: locks and leases in Redis, and a {@link Control} for when Redis fails. */
final class RedisTier implements Tier {
  /** A suspension empties the cache for everyone, so a writer first tries for so many timeouts. */
  private static final int PATIENCE = 5;

  private final Redis redis;
  private final Control control;
  private final KindFeatures features;
  private final Duration lifetime;
  private final Duration timeout;
  private final Breaker breaker = new Breaker();

  RedisTier(
      Redis redis, Control control, KindFeatures features, Duration lifetime, Duration timeout) {
    this.redis = redis;
    this.control = control;
    this.features = features;
    this.lifetime = lifetime;
    this.timeout = timeout;
  }

  @Override
  public Probe read(List<Key> keys, Call call) {
    try {
      ControlRecord record = breaker.allows() ? control.forReading(call) : null;
      List<Key> servable =
          record == null ? List.of() : features.servable(keys, record.epoch(), call);
      return record == null || servable.isEmpty() ? Probe.BYPASS : read(servable, record);
    } catch (Redis.Failure | StoreException e) {
      breaker.failed(e);
      return Probe.BYPASS;
    }
  }

  private Probe read(List<Key> keys, ControlRecord record) {
    List<?> replies = redis.run("read", record, keys, List.of(record.epoch(), token('l')));
    breaker.succeeded();
    Map<Key, byte[]> hits = new HashMap<>();
    Map<Key, byte[]> leases = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      byte[] reply = (byte[]) replies.get(i);
      if (reply.length > 0 && reply[0] == 'v') {
        hits.put(keys.get(i), Arrays.copyOfRange(reply, 1, reply.length));
      } else if (reply.length > 0) {
        leases.put(keys.get(i), reply);
      }
    }
    return new Probe(hits, leases.keySet(), values -> fill(record, leases, values));
  }

  private void fill(ControlRecord record, Map<Key, byte[]> leases, Map<Key, byte[]> values) {
    List<Key> keys = new ArrayList<>();
    List<Object> arguments = new ArrayList<>(List.of(lifetime.toMillis()));
    leases.forEach(
        (key, lease) -> {
          if (values.containsKey(key)) {
            keys.add(key);
            arguments.add(lease);
            arguments.add(values.get(key));
          }
        });
    try {
      redis.run("fill", record, keys, arguments);
    } catch (Redis.Failure e) {
      breaker.failed(e);
    }
  }

  /** Another process, such as a newer release of the application, may cache any kind. */
  @Override
  public boolean guards(String kind) {
    return true;
  }

  @Override
  public Lock lock(List<Key> keys, Call call) {
    Redis.Failure failure = null;
    if (!control.holdsPermit()) {
      Locks locks = new Locks(keys, control.forWriting(null, call), call);
      failure = locks.take();
      if (failure != null && failure.otherServer != null) {
        // The record may have moved to that server since it was read.
        locks = new Locks(keys, control.forWriting(locks.held, call), call);
        failure = locks.take();
      }
      if (failure == null) {
        return new Lock(call.endingBy(locks.held.permitEnd()), locks::release);
      }
    }
    Control.Held permit = control.suspend(failure, call);
    return new Lock(
        call.endingBy(permit.permitEnd()), effect -> suspendIfUnsafe(effect, permit, null, call));
  }

  /** Suspends the cache after a write that Redis was not told of, or that overran its permit. */
  private void suspendIfUnsafe(
      Effect effect, Control.Held held, Redis.@Nullable Failure failure, Call call) {
    boolean overran = effect == Effect.WRITTEN && System.nanoTime() - held.permitEnd() > 0;
    if (overran || (effect != Effect.NONE && failure != null)) {
      control.suspend(failure, call);
    }
  }

  /** The locks of one write. */
  private final class Locks {
    private final List<Key> keys;
    private final Control.Held held;
    private final Call call;
    private final String token = token('w');

    Locks(List<Key> keys, Control.Held held, Call call) {
      this.keys = keys;
      this.held = held;
      this.call = call;
    }

    Redis.@Nullable Failure take() {
      return insist("lock", List.of(token, held.record().settling().toMillis()));
    }

    /** A commit that may still land is locked again, in case its lock was evicted. */
    void release(Effect effect) {
      suspendIfUnsafe(
          effect, held, effect == Effect.UNKNOWN ? take() : insist("unlock", List.of(token)), call);
    }

    /** Null if the step ran. */
    private Redis.@Nullable Failure insist(String step, List<?> arguments) {
      long patience = Math.min(timeout.toNanos() * PATIENCE, call.remaining().toNanos() / 2);
      Backoff backoff = new Backoff(call.endingBy(System.nanoTime() + patience));
      while (true) {
        try {
          redis.run(step, held.record(), keys, arguments);
          return null;
        } catch (Redis.Failure e) {
          if (e.otherServer != null || held.record().suspended() || !backoff.pause()) {
            return e;
          }
        }
      }
    }
  }

  @Override
  public void clear(Call call) {
    control.suspend(null, call);
  }

  @Override
  public void prepare(Set<String> cachedKinds, Call call) {
    features.prepare(cachedKinds, call);
  }

  @Override
  public void release(Set<String> kinds, Call call) {
    features.remove(kinds, call.endingBy(control.suspend(null, call).permitEnd()));
  }

  @Override
  public void close() {
    redis.close();
  }

  /** Drawn afresh each time, as clones of one process image would share a name and a counter. */
  private static String token(char prefix) {
    return prefix + UUID.randomUUID().toString();
  }
}
