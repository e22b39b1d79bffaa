package dev.kindred.migration;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Parts;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The background work of one process: it syncs that process's commits, picks up the markers that
 * others left behind, and compares sampled reads. Nothing that it holds in memory needs to survive.
 */
final class MirrorWorker {
  private static final System.Logger LOG = System.getLogger(MigratingBackend.class.getName());
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final Duration ROUND = Duration.ofSeconds(5);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

  /**
   * Markers that others left behind are rare, and a search for them runs through all that were
   * deleted, which is slow on Datastore. So a process searches in one round of so many, unless it
   * knows of some.
   */
  private static final int ROUNDS_PER_SEARCH = 12;

  /** Commits that come within this time of each other share a commit on the mirror. */
  private static final Duration LINGER = Duration.ofMillis(20);

  private static final Duration LAST_FLUSH = Duration.ofSeconds(2);
  private static final int MARKERS_HELD = 10_000;
  private static final int SAMPLES_HELD = 100;
  private static final int BATCH = 200;

  /** The work for one group. */
  private static final class Backlog {
    final Group group;
    final BlockingQueue<Marker> markers = new LinkedBlockingQueue<>(MARKERS_HELD);
    final BlockingQueue<Key> samples = new LinkedBlockingQueue<>(SAMPLES_HELD);
    final Set<String> entangled = ConcurrentHashMap.newKeySet();
    volatile double shadowRate;
    volatile boolean started;
    volatile @Nullable Gates gates;

    Backlog(Group group) {
      this.group = group;
    }
  }

  private final Stores stores;
  private final Router router;
  private final Catalogs catalogs;
  private final Map<String, Backlog> backlogs = new ConcurrentHashMap<>();
  private final Semaphore wakeUp = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "kindred-mirror");
  private final AtomicBoolean started;
  private volatile boolean closed;

  /** Whether there may be markers that no process holds in memory. */
  private volatile boolean search = true;

  private boolean failing;

  /** Without a thread, nothing happens unless {@link #flush} and {@link #round} are called. */
  MirrorWorker(Stores stores, Router router, boolean withThread) {
    this.stores = stores;
    this.router = router;
    this.catalogs = new Catalogs(stores, router);
    this.started = new AtomicBoolean(!withThread);
    thread.setDaemon(true);
  }

  /** A marker that finds no room waits in the store for a later round. */
  void written(Group group, Marker marker) {
    if (!backlog(group).markers.offer(marker)) {
      search = true;
    } else if (wakeUp.availablePermits() == 0) {
      wakeUp.release();
    }
  }

  void read(Group group, Supplier<List<Key>> keys) {
    Backlog backlog = backlog(group);
    if (backlog.shadowRate > 0 && stores.environment().samples(backlog.shadowRate)) {
      keys.get().stream()
          .filter(key -> !Records.mayDiffer(KindName.of(key)))
          .forEach(backlog.samples::offer);
    }
  }

  void entangled(Group group, Set<String> kinds) {
    backlog(group).entangled.addAll(kinds);
  }

  private Backlog backlog(Group group) {
    Backlog backlog = backlogs.get(group.id());
    if (backlog == null) {
      backlog = backlogs.computeIfAbsent(group.id(), id -> new Backlog(group));
      // Only now, or the search could be spent on a round that does not know of the group.
      search = true;
      if (started.compareAndSet(false, true)) {
        thread.start();
      }
    }
    return backlog;
  }

  private void run() {
    long nextRound = System.nanoTime();
    try {
      for (boolean last = false; !last; ) {
        if (wakeUp.tryAcquire(nextRound - System.nanoTime(), TimeUnit.NANOSECONDS) && !closed) {
          Thread.sleep(LINGER.toMillis());
        }
        wakeUp.drainPermits();
        last = closed;
        try {
          flush();
          if (!closed && System.nanoTime() - nextRound >= 0) {
            boolean searching = search || stores.environment().samples(1.0 / ROUNDS_PER_SEARCH);
            search = false;
            if (round(searching)) {
              search = true;
            } else {
              nextRound = System.nanoTime() + ROUND.toNanos();
            }
            failing = false;
          }
        } catch (RuntimeException e) {
          if (!failing && !closed) {
            LOG.log(Level.WARNING, "The mirror is falling behind; its writes will be caught up", e);
          }
          failing = true;
          search = true;
          Thread.sleep(closed ? 0 : AFTER_FAILURE.toMillis());
          nextRound = System.nanoTime();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Syncs the commits that this process has made so far. */
  void flush() {
    forEachBacklog(
        backlog -> {
          List<Marker> markers = new ArrayList<>();
          backlog.markers.drainTo(markers);
          for (List<Marker> batch : Parts.of(markers, BATCH)) {
            withCopier(backlog, copier -> copier.clear(batch));
          }
        });
  }

  /** Does the periodic work, and returns whether markers are still waiting. */
  boolean round() {
    return round(true);
  }

  private boolean round(boolean searching) {
    AtomicBoolean more = new AtomicBoolean();
    forEachBacklog(
        backlog -> {
          // This keeps an idle process from turning to a side that has long been the mirror.
          Call call = Call.within(TIMEOUT);
          router.heldThroughRead(router.route(plan -> backlog.group, call), call);
          Gates known = backlog.gates;
          if (known != null && !known.mirror().stillHolds(stores, call)) {
            backlog.gates = null;
          }
          withCopier(
              backlog,
              copier -> {
                more.compareAndSet(false, searching && copier.drainPage());
                report(backlog, copier);
              });
        });
    return more.get();
  }

  private void report(Backlog backlog, Copier copier) {
    Set<Key> sampled = new LinkedHashSet<>();
    backlog.samples.drainTo(sampled);
    List<Mismatch> found = copier.mismatches(List.copyOf(sampled));
    Set<String> entangled = Set.copyOf(backlog.entangled);
    Progress progress =
        Progress.update(
            stores,
            backlog.group,
            known ->
                known
                    .plus(Progress.Count.SHADOW_READS, sampled.size())
                    .finding(found)
                    .entangledWith(entangled),
            Call.within(TIMEOUT));
    backlog.entangled.removeAll(entangled);
    backlog.shadowRate = progress.is(Progress.Flag.BACKFILLED) ? progress.shadowRate() : 0;
  }

  /** The failure of one group does not keep the others waiting. */
  private void forEachBacklog(Consumer<Backlog> work) {
    StoreException failure = null;
    for (Backlog backlog : backlogs.values()) {
      try {
        work.accept(backlog);
      } catch (StoreException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Syncing in a later epoch than a marker's is harmless: a cutover has drained it by then. */
  private void withCopier(Backlog backlog, Consumer<Copier> work) {
    while (true) {
      Gates gates = backlog.gates;
      if (gates == null) {
        gates = Gates.read(stores, backlog.group, Call.within(TIMEOUT));
        backlog.gates = gates;
      }
      if (gates.isFinal()) {
        backlogs.remove(backlog.group.id());
        return;
      } else if (!hasStarted(backlog, gates)) {
        search = true;
        return;
      }
      try {
        work.accept(new Copier(stores, catalogs, gates, () -> Call.within(TIMEOUT)));
        return;
      } catch (Gates.Moved e) {
        backlog.gates = null;
      }
    }
  }

  /**
   * Until the start is complete, markers must wait. A key synced before then could still be written
   * without a marker, and its stamp would make the backfill skip it.
   */
  private boolean hasStarted(Backlog backlog, Gates gates) {
    if (!backlog.started) {
      backlog.started =
          gates.primary().epoch() > 0
              || Progress.read(stores, backlog.group, Call.within(TIMEOUT))
                  .is(Progress.Flag.STARTED);
    }
    return backlog.started;
  }

  /** Gives the last commits a moment to reach the mirror. What does not keeps its marker. */
  void close() {
    closed = true;
    wakeUp.release();
    try {
      thread.join(LAST_FLUSH.toMillis());
      thread.interrupt();
      thread.join(LAST_FLUSH.toMillis());
    } catch (InterruptedException e) {
      thread.interrupt();
      Thread.currentThread().interrupt();
    }
  }
}
