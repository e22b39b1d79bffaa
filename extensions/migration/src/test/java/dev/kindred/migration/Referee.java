package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sees every commit land, and knows from that alone what the data must be. */
final class Referee {
  static final String WRONG_DATA = "a write was lost or a deleted entity returned";
  static final String TWO_PRIMARIES = "there are two primaries";

  private final Map<Side, Backend> stores;
  private final Map<Key, List<Optional<Entity>>> history = new LinkedHashMap<>();
  private final Map<Key, Map<Side, String>> gates = new HashMap<>();
  private final Map<List<Object>, Long> epochs = new HashMap<>();
  private @Nullable AssertionError violation;
  private Side primary = Side.SOURCE;
  private boolean started;
  private int switches;
  private int refusals;
  private long fingerprint;

  Referee(Map<Side, Backend> stores) {
    this.stores = stores;
  }

  void landed(Side side, List<Mutation> mutations, boolean byApplication) {
    boolean wentBack = false;
    for (Mutation mutation : mutations) {
      Key key = mutation.key();
      Entity entity = mutation.stores();
      fingerprint = 31 * fingerprint + key.toString().hashCode() + side.name().hashCode();
      if (entity != null && key.kind().equals(Records.PREFIX + "Gate")) {
        gates
            .computeIfAbsent(key, gate -> new EnumMap<>(Side.class))
            .put(side, entity.getString("role"));
        long epoch = entity.getLong("epoch");
        wentBack |= epochs.merge(List.of(side, key), epoch, Math::max) > epoch;
      } else if (entity != null && entity.has(Progress.Flag.STARTED.name())) {
        started = true;
      } else if (byApplication && !SystemKeys.isSystem(key) && mutation.writes()) {
        history(key).add(Optional.ofNullable(entity));
      }
    }
    checkGates();
    if (wentBack) {
      fail("a gate went back to an earlier epoch", null);
    }
    Map<Key, Versioned<Entity>> held =
        Reads.lookup(
            stores.get(primary),
            List.copyOf(history.keySet()),
            Consistency.STRONG,
            Call.within(Scheduler.TICK));
    history.forEach(
        (key, states) -> {
          if (!states
              .get(states.size() - 1)
              .equals(Optional.ofNullable(Records.value(held.get(key))))) {
            fail(WRONG_DATA + ": " + key + " on the " + primary, null);
          }
        });
  }

  private void checkGates() {
    Side serving = Side.SOURCE;
    for (Map<Side, String> roles : gates.values()) {
      boolean source = List.of("PRIMARY", "SOLO").contains(roles.getOrDefault(Side.SOURCE, ""));
      boolean target = List.of("PRIMARY", "SOLO").contains(roles.getOrDefault(Side.TARGET, ""));
      if (source && target) {
        fail(TWO_PRIMARIES, null);
      } else if (target || (!source && "FROZEN".equals(roles.get(Side.TARGET)))) {
        serving = Side.TARGET;
      }
    }
    switches += serving == primary ? 0 : 1;
    primary = serving;
  }

  /** Every state that the key has had, the present one last. */
  List<Optional<Entity>> history(Key key) {
    return history.computeIfAbsent(key, absent -> new ArrayList<>(List.of(Optional.empty())));
  }

  void fail(String what, @Nullable Throwable cause) {
    violation = violation == null ? new AssertionError(what, cause) : violation;
  }

  @Nullable AssertionError violation() {
    return violation;
  }

  boolean hasStarted() {
    return started;
  }

  void refused() {
    refusals++;
  }

  /** How many writes were refused for lack of the adapter. */
  int refusals() {
    return refusals;
  }

  /** How often the primary changed. */
  int switches() {
    return switches;
  }

  /** A hash of the order in which keys were committed. */
  long fingerprint() {
    return fingerprint;
  }
}
