package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Probe} may write: a namespace and two kinds that only one run of {@code kindred
 * check} uses. Its writes are planned under a catalog that is never stored. Thread-safe.
 *
 * @param id the digits that tell the run apart
 * @param call the time that the probe has
 */
public record Sandbox(Backend backend, String id, Call call) {
  /** What the namespace of every sandbox starts with. */
  public static final String PREFIX = SystemKeys.NAMESPACE + ".check.";

  /**
   * The property of the {@link #index()}. Datastore keeps records of other values than a long
   * there.
   */
  public static final String RANK = "rank";

  public String namespace() {
    return PREFIX + id;
  }

  /**
   * The kind of most entities. Some backends keep records of a kind, so it too is the run's own.
   */
  public KindName kind() {
    return new KindName(namespace(), "KindredCheck" + id);
  }

  /** A kind for a probe that needs a whole one to itself. */
  public KindName spareKind() {
    return new KindName(namespace(), kind().kind() + "Spare");
  }

  public List<KindName> kinds() {
    return List.of(kind(), spareKind());
  }

  /** The one index. Every server has it without being set up. */
  public Index index() {
    return Index.on(kind().kind()).desc(RANK);
  }

  public Catalog catalog() {
    return Catalog.EMPTY.withEntries(List.of(new Catalog.Entry(index(), Catalog.State.READY, -1)));
  }

  /** The store's own catalog. */
  public Catalog storedCatalog() {
    return Catalog.fromLookup(Reads.get(backend, SystemKeys.CATALOG, call));
  }

  public Key key(String name) {
    return Key.of(kind().kind(), name).inNamespace(namespace());
  }

  /** The ranks from one to another, both included, highest first. */
  public Range ranks(long least, long greatest) {
    return Range.of(
        kind(),
        index(),
        null,
        List.of(),
        new Range.Bounds(new Range.Bound(least, true), new Range.Bound(greatest, true)));
  }

  public @Nullable Entity get(Key key) {
    return new SystemRecords(backend).get(key, call);
  }

  public Version version(Key key) {
    Versioned<Entity> stored = Reads.get(backend, key, call);
    return stored == null ? Version.ABSENT : stored.version();
  }

  /** The keys in a range, read so many at a time. */
  public List<Key> keys(Range range, int batch) {
    List<Key> keys = new ArrayList<>();
    byte[] after = null;
    do {
      Scan scan = range.scan().keysOnly().batch(after, batch);
      if (scan.isEmpty()) {
        break;
      }
      ScanResult result = Reads.retrying(call, () -> backend.scan(scan, call));
      result.rows().forEach(row -> keys.add(row.entity().key()));
      after = result.resumeAfter();
      if (call.expired()) {
        throw Backoff.timedOut(null);
      }
    } while (after != null);
    return keys;
  }

  public void put(Entity entity) {
    putAll(List.of(entity));
  }

  public void putAll(List<Entity> entities) {
    write(entities.stream().map(catalog()::put));
  }

  public void deleteAll(List<Key> keys) {
    write(keys.stream().map(Mutation::delete));
  }

  private void write(Stream<? extends Mutation> mutations) {
    new SystemRecords(backend).writeAll(confined(mutations.toList()), catalog(), () -> call);
  }

  /** Sends a commit once. */
  public Outcome send(List<? extends Mutation> mutations) {
    return backend.commit(confined(mutations), catalog(), call);
  }

  /**
   * Sends a commit until it is applied, which gives true, or meets a conflict or is declined.
   *
   * @throws UnavailableException if its outcome is unknown
   */
  public boolean commit(List<? extends Mutation> mutations) {
    for (Backoff backoff = new Backoff(call); ; ) {
      Outcome outcome = send(mutations);
      if (outcome.status() == Outcome.Status.UNKNOWN) {
        throw new UnavailableException("The reply to a commit was lost", outcome.cause());
      } else if (outcome.status() != Outcome.Status.NOT_APPLIED
          || outcome.equals(Outcome.declined())) {
        return outcome.appliedOrThrow();
      }
      backoff.pauseAfter(outcome.cause());
    }
  }

  private List<Mutation> confined(List<? extends Mutation> mutations) {
    for (Mutation mutation : mutations) {
      if (!kinds().contains(KindName.of(mutation.key()))) {
        throw new IllegalArgumentException(mutation.key() + " is outside the sandbox");
      }
    }
    return List.copyOf(mutations);
  }
}
