package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Lookup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads that are retried until their deadline, for the Store and for decorators. */
public final class Reads {
  private Reads() {}

  /** Runs a read again, with backoff, for as long as it throws {@link UnavailableException}. */
  public static <T> T retrying(Call call, Supplier<T> read) {
    Backoff backoff = null;
    while (true) {
      try {
        return read.get();
      } catch (UnavailableException e) {
        backoff = backoff == null ? new Backoff(call) : backoff;
        backoff.pauseAfter(e);
      }
    }
  }

  /** As {@link #retrying}, for a request that is safe to repeat and has no result. */
  public static void retry(Call call, Runnable request) {
    retrying(
        call,
        () -> {
          request.run();
          return request;
        });
  }

  /** Strongly reads one key; null if it is absent. */
  public static @Nullable Versioned<Entity> get(Backend backend, Key key, Call call) {
    return lookup(backend, List.of(key), Consistency.STRONG, call).get(key);
  }

  /** Reads any number of distinct keys, asking again for those deferred. Do not change the map. */
  public static Map<Key, Versioned<Entity>> lookup(
      Backend backend, List<Key> keys, Consistency consistency, Call call) {
    if (keys.size() > 1 && keys.size() > backend.traits().lookupKeys()) {
      Map<Key, Versioned<Entity>> found = new HashMap<>();
      for (List<Key> part : Parts.of(keys, backend.traits().lookupKeys())) {
        found.putAll(lookup(backend, part, consistency, call));
      }
      return found;
    }
    Lookup answer =
        keys.isEmpty()
            ? Lookup.of(Map.of())
            : retrying(call, () -> backend.lookup(keys, consistency, call));
    if (answer.deferred().isEmpty()) {
      return answer.found();
    }
    Map<Key, Versioned<Entity>> found = new HashMap<>(answer.found());
    Backoff backoff = new Backoff(call);
    for (int asked = keys.size(); !answer.deferred().isEmpty(); ) {
      List<Key> deferred = answer.deferred();
      if (deferred.size() >= asked) {
        backoff.pauseAfter(null);
      }
      asked = deferred.size();
      answer = retrying(call, () -> backend.lookup(deferred, consistency, call));
      found.putAll(answer.found());
    }
    return found;
  }
}
