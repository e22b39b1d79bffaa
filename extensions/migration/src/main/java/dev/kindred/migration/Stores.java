package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Watchdog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The two backends, and the plain reads and writes that the protocol makes on them.
 *
 * @param urls how to name them to a process that is refused
 */
record Stores(Backend source, Backend target, Environment environment, Urls urls) {
  Stores(Backend source, Backend target, Environment environment) {
    this(source, target, environment, Urls.UNKNOWN);
  }

  /** Opens the stores at two URLs. */
  static Stores open(String sourceUrl, String targetUrl) {
    return open(
        () -> Backend.open(sourceUrl),
        () -> Backend.open(targetUrl),
        (source, target) ->
            new Stores(source, target, new Environment(), Urls.of(sourceUrl, targetUrl)));
  }

  /** Opens both backends, and leaves neither open if that fails. */
  static <T> T open(
      Supplier<Backend> source, Supplier<Backend> target, BiFunction<Backend, Backend, T> owner) {
    Backend first = source.get();
    try {
      return owner.apply(first, target.get());
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
  }

  Backend on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  Map<Key, Versioned<Entity>> lookup(Side side, List<Key> keys, Call call) {
    return Reads.lookup(on(side), keys, Consistency.STRONG, call);
  }

  @Nullable Versioned<Entity> get(Side side, Key key, Call call) {
    return Reads.get(on(side), key, call);
  }

  ScanResult scan(Side side, Scan scan, Call call) {
    return Reads.retrying(call, () -> on(side).scan(scan, call));
  }

  /**
   * A listing may take as long as it needs while the store answers. The call bounds its retries,
   * and the store's silence.
   */
  Set<KindName> kinds(Side side, Call call) {
    Duration timeout = call.remaining();
    Supplier<Set<KindName>> listing =
        () -> Reads.retrying(call, () -> on(side).kinds(Call.within(Watchdog.UNBOUNDED)));
    Runnable probe = () -> get(side, SystemKeys.CATALOG, Call.within(timeout));
    return on(side).traits().roundTrips()
        ? new Watchdog(timeout, probe, environment::schedule).run(listing)
        : listing.get();
  }

  /**
   * Commits, resending until the store answers. So the mutations must be harmless to repeat, and a
   * conflict, which gives false, may be with an earlier send.
   */
  boolean commit(Side side, List<Mutation> mutations, Catalog catalog, Call call) {
    return commit(side, mutations, catalog, Duration.ofMillis(10), call);
  }

  boolean commit(
      Side side, List<Mutation> mutations, Catalog catalog, Duration firstPause, Call call) {
    for (Backoff backoff = new Backoff(call, firstPause); ; ) {
      Outcome outcome = on(side).commit(mutations, catalog, call);
      if (outcome.status() == Outcome.Status.CONFLICT) {
        return false;
      } else if (outcome.appliedOrThrow()) {
        return true;
      }
      environment.backOff(backoff, outcome.cause());
    }
  }

  /** Deletes keys that nobody writes any more. */
  void delete(Side side, List<Key> keys, Catalog catalog, Call call) {
    records(side).writeAll(keys.stream().map(Mutation::delete).toList(), catalog, () -> call);
  }

  void prepare(Side side, Schema schema, Call call) {
    Reads.retry(call, () -> on(side).prepare(schema, call));
  }

  /** Gives the target its shard counts, which the first copy of a kind would otherwise fix. */
  void declareShards(List<KindRule> rules, Call call) {
    if (!rules.isEmpty()) {
      prepare(Side.TARGET, Schema.of(rules), call);
    }
  }

  SystemRecords records(Side side) {
    return new SystemRecords(on(side), environment::backOff);
  }

  /**
   * Replaces a record by compare-and-set; null stands for none. The function may run several times,
   * also on its own result.
   */
  @Nullable Entity update(Side side, Key key, UnaryOperator<@Nullable Entity> change, Call call) {
    return records(side).update(key, change, call);
  }

  void close() {
    environment.close();
    try {
      source.close();
    } finally {
      target.close();
    }
  }
}
