package dev.kindred.migration;

import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One process's link to a store, at which a test can step in. */
final class Tap extends ForwardingBackend {
  private record Trap(Predicate<Mutation> trigger, Function<Supplier<Outcome>, Outcome> action) {}

  private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
  private final AtomicReference<@Nullable Runnable> afterScan = new AtomicReference<>();
  private final List<Key> reserved = new CopyOnWriteArrayList<>();
  private volatile String scanned = "";
  private volatile boolean down;

  Tap(Backend store) {
    super(store);
  }

  static Predicate<Mutation> writing(Key key) {
    return mutation -> mutation.writes() && mutation.key().equals(key);
  }

  static Predicate<Mutation> settingGate(Gate.Role role) {
    return mutation ->
        mutation.stores() != null && role.name().equals(mutation.stores().get("role"));
  }

  /** Hands the next commit that has such a mutation to the action, unsent. */
  void instead(Predicate<Mutation> trigger, Function<Supplier<Outcome>, Outcome> action) {
    trap.set(new Trap(trigger, action));
  }

  /** Stalls the next such commit while something else happens. */
  void stall(Predicate<Mutation> trigger, Runnable meanwhile) {
    instead(
        trigger,
        send -> {
          meanwhile.run();
          return send.get();
        });
  }

  /** Ends the calling process just before the next such commit. */
  void crashBefore(Predicate<Mutation> trigger) {
    stall(
        trigger,
        () -> {
          throw new SimulatedProcess.Crash();
        });
  }

  /** Stalls the reply to the next scan of a kind while something else happens. */
  void afterScan(String kind, Runnable meanwhile) {
    scanned = kind;
    afterScan.set(meanwhile);
  }

  void setDown(boolean down) {
    this.down = down;
  }

  boolean isSprung() {
    return trap.get() == null && afterScan.get() == null;
  }

  List<Key> reserved() {
    return reserved;
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (down) {
      return Outcome.notApplied(null);
    }
    Trap set = trap.get();
    Supplier<Outcome> send = () -> super.commit(mutations, catalog, call);
    return set != null && mutations.stream().anyMatch(set.trigger) && trap.compareAndSet(set, null)
        ? set.action.apply(send)
        : send.get();
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    failIfDown();
    return super.lookup(keys, consistency, call);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    failIfDown();
    ScanResult result = super.scan(scan, call);
    Runnable meanwhile =
        scan.range().kind().kind().equals(scanned) ? afterScan.getAndSet(null) : null;
    if (meanwhile != null) {
      meanwhile.run();
    }
    return result;
  }

  @Override
  public void reserveIds(List<Key> keys, Call call) {
    reserved.addAll(keys);
    super.reserveIds(keys, call);
  }

  private void failIfDown() {
    if (down) {
      throw new UnavailableException("The store is down", null);
    }
  }
}
