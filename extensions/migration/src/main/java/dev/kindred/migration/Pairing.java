package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Lookup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Checks that the adapter's two sides belong to one move. Thread-safe. */
final class Pairing {
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  private static final Duration AFTER_SILENCE = Duration.ofMinutes(1);

  private final Stores stores;
  private volatile boolean heard;
  private volatile boolean paired;
  private volatile long askFrom;

  Pairing(Stores stores) {
    this.stores = stores;
    this.askFrom = stores.environment().nanoTime();
  }

  /**
   * Throws if the target has another source, or the source another target. A target that does not
   * answer fails no call, unless it never has and the source is blank, as a mistyped one would be.
   */
  void check(Plan plan, boolean blankSource, Call call) {
    long now = stores.environment().nanoTime();
    boolean insist = blankSource && plan.groups().isEmpty() && !heard;
    if (paired || (now - askFrom < 0 && !insist)) {
      return;
    }
    List<Key> keys = new ArrayList<>(List.of(Plan.INCOMING));
    plan.groups().stream().limit(1).forEach(first -> keys.add(first.gate(0)));
    Map<Key, Versioned<Entity>> found;
    try {
      found = insist ? stores.lookup(Side.TARGET, keys, call) : askOnce(keys, call);
    } catch (StoreException e) {
      if (insist && e instanceof UnavailableException) {
        throw e;
      }
      // It is down, or has no tables yet.
      heard |= !(e instanceof UnavailableException);
      askFrom = now + AFTER_SILENCE.toNanos();
      return;
    }
    if (!plan.groups().isEmpty() && !found.containsKey(keys.get(1))) {
      throw plan.groups().get(0).unknownTo(Side.TARGET);
    }
    // The plan may have changed since it was read, but gates are made first and stay for good.
    for (Group group : Plan.read(Records.value(found.get(Plan.INCOMING))).groups()) {
      if (plan.groups().isEmpty() && stores.get(Side.SOURCE, group.gate(0), call) == null) {
        throw group.unknownTo(Side.SOURCE);
      }
    }
    heard = true;
    paired = !plan.groups().isEmpty();
    // A source without a catalog has no lease, and its plan is read for every call.
    askFrom = now + PATIENCE.toNanos();
  }

  private Map<Key, Versioned<Entity>> askOnce(List<Key> keys, Call call) {
    long patience = Math.min(PATIENCE.toNanos(), call.remaining().toNanos() / 2);
    Lookup answer =
        stores
            .target()
            .lookup(keys, Consistency.STRONG, call.endingBy(System.nanoTime() + patience));
    if (!answer.deferred().isEmpty()) {
      throw new UnavailableException("The target is throttled", null);
    }
    return answer.found();
  }
}
