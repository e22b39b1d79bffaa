package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.patterns.FeedLeases.Lease;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import dev.kindred.spi.support.FeedRecords;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Delivers the changes of a {@linkplain Schema#feed declared feed}, to keep something else in step
 * with the store. Immutable and thread-safe.
 *
 * <p>Delivery is at least once, with the key's current state, so changes may fold together. Any
 * number of workers may share a feed. While its lease holds, a key has one handler and gets no
 * older state after a newer one. A handler that has lost its lease has the key delivered again, so
 * that a key ends on its last state.
 */
public final class ChangeFeed {
  /**
   * Passes one change on. If it throws, the key is delivered again after a backoff, without end.
   */
  @FunctionalInterface
  public interface Handler {
    void handle(Change change) throws Exception;
  }

  private static final int RESENT_AT_ONCE = 500;

  private final Store store;
  private final String name;
  private final WorkerSettings settings;

  private ChangeFeed(Store store, String name, WorkerSettings settings) {
    this.store = store;
    this.name = name;
    this.settings = settings;
  }

  /**
   * The feed of that name, which covers every namespace.
   *
   * @throws InvalidInputException if the store is a tenant view
   */
  public static ChangeFeed of(Store store, String name) {
    if (store.namespace().isPresent()) {
      throw new InvalidInputException(
          "A feed covers every namespace, so it cannot be opened on a tenant view. Open it on the store; each change's key names its tenant.");
    }
    return new ChangeFeed(store, DueRecords.checkName("feed", name), WorkerSettings.DEFAULT);
  }

  /** The feeds in the store's catalog, by name. */
  public static List<ChangeFeed> list(Store store) {
    return feedsOf(store.admin().storedSchema())
        .map(KindRule::name)
        .distinct()
        .sorted()
        .map(name -> of(store, name))
        .toList();
  }

  /** This feed, with workers that handle so many keys at once. The default is 8. */
  public ChangeFeed threads(int threads) {
    return new ChangeFeed(store, name, settings.threads(threads));
  }

  /** See {@link TaskWorker.Builder#lease}. */
  public ChangeFeed lease(Duration lease) {
    return new ChangeFeed(store, name, settings.lease(lease));
  }

  /** See {@link TaskWorker.Builder#idlePoll}. */
  public ChangeFeed idlePoll(Duration pause) {
    return new ChangeFeed(store, name, settings.idlePoll(pause));
  }

  /** This feed, with workers that each start so many deliveries a second at most. */
  public ChangeFeed rate(Rate rate) {
    return new ChangeFeed(store, name, settings.rate(rate));
  }

  /**
   * Starts a worker for the kinds that this store's schema gives the feed; if it declares none, for
   * all that the catalog does.
   *
   * @throws IndexNotReadyException if the feed is declared, but {@link Store#applySchema()} has not
   *     finished
   */
  public TaskWorker start(Handler handler) {
    List<FeedRecords> declared = recordsIn(store.schema());
    List<Polls.Shard> shards =
        (declared.isEmpty() ? stored() : declared)
            .stream()
                .flatMap(records -> Polls.Shard.of(records.noticeKind(), name, name).stream())
                .toList();
    List<Runnable> chores =
        store
            .admin()
            .toolkit()
            .options()
            .telemetry()
            .<Runnable>map(telemetry -> new FeedGauges(this, telemetry))
            .stream()
            .toList();
    return new TaskWorker(
        Dispatcher.start(
            "feed " + name,
            store,
            new Polls(store, shards),
            new Deliveries(store, new FeedLeases(store, name), handler),
            settings,
            chores));
  }

  /**
   * Has the results of a query delivered as if they had changed, and returns their number. That
   * fills a new subscriber with what was stored before its feed. Safe to repeat, and beside writers
   * and workers.
   *
   * @throws InvalidInputException if the feed lacks the query's kind
   */
  public long resend(Query query) {
    FeedRecords records = new FeedRecords(name, query.kind());
    if (!stored().contains(records)) {
      throw new InvalidInputException(
          "The feed " + name + " does not cover the kind " + query.kind());
    }
    long count = 0;
    List<Entity> notices = new ArrayList<>();
    for (Iterator<Entity> found = store.stream(query.keysOnly()).iterator();
        found.hasNext();
        count++) {
      notices.add(records.notice(found.next().key(), store.clock().instant()));
      if (notices.size() == RESENT_AT_ONCE || !found.hasNext()) {
        store.system().putAll(notices);
        notices.clear();
      }
    }
    return count;
  }

  /**
   * How far the feed is behind, in all its kinds. It reads the whole backlog. Not a snapshot; safe
   * to repeat.
   */
  public FeedStatus status() {
    Instant now = store.clock().instant();
    return stored().stream()
        .map(
            records ->
                store.system().stream(
                        Query.of(records.noticeKind()).inNamespace(SystemKeys.NAMESPACE))
                    .map(
                        notice ->
                            new FeedStatus(
                                name,
                                1,
                                Long.signum(notice.getLong("failures")),
                                Duration.between(notice.getInstant("since"), now)))
                    .reduce(new FeedStatus(name, 0, 0, Duration.ZERO), ChangeFeed::sum))
        .reduce(ChangeFeed::sum)
        .orElseThrow();
  }

  private static FeedStatus sum(FeedStatus one, FeedStatus other) {
    return new FeedStatus(
        one.name(),
        one.backlog() + other.backlog(),
        one.failing() + other.failing(),
        Collections.max(List.of(one.lag(), other.lag())));
  }

  private List<FeedRecords> stored() {
    List<FeedRecords> stored = recordsIn(store.admin().storedSchema());
    if (stored.isEmpty()) {
      throw new InvalidInputException(
          "The store has no feed "
              + name
              + ". Add Schema.feed("
              + Text.quote(name)
              + ", KIND) to the schema, and call applySchema().");
    }
    return stored;
  }

  private List<FeedRecords> recordsIn(Schema schema) {
    return feedsOf(schema)
        .filter(rule -> rule.name().equals(name))
        .map(rule -> new FeedRecords(name, rule.kind()))
        .toList();
  }

  private static Stream<KindRule> feedsOf(Schema schema) {
    return schema.rules().stream().filter(rule -> rule.type() == KindRule.Type.FEED);
  }

  /** The notices of a feed as a dispatcher's work. */
  private record Deliveries(Store store, FeedLeases leases, Handler handler)
      implements Dispatcher.Work<Lease> {
    /** A failure is thrown only if it leaves no lease without a handler. */
    @Override
    public List<Lease> lease(List<Versioned<Entity>> due, Duration time) {
      Queue<Lease> taken = new ConcurrentLinkedQueue<>();
      try {
        store
            .admin()
            .toolkit()
            .parallel()
            .forEach(due, notice -> leases.take(notice.value(), time).ifPresent(taken::add));
      } catch (StoreException e) {
        if (taken.isEmpty()) {
          throw e;
        }
      }
      return List.copyOf(taken);
    }

    @Override
    public boolean renew(Lease lease, Duration time) {
      return leases.renew(lease, time);
    }

    /** Reads past any cache, which might hold an older state than was delivered. */
    @Override
    public void handle(Lease lease) throws Exception {
      handler.handle(
          new Change(
              lease.key(), store.getVersioned(lease.key()).map(Versioned::value), lease.number()));
    }

    @Override
    public void finish(Lease lease) {
      leases.delivered(lease);
    }

    @Override
    public void fail(Lease lease, Throwable cause) {
      leases.failed(lease);
    }

    @Override
    public void giveBack(Lease lease) {
      leases.giveBack(lease);
    }
  }
}
