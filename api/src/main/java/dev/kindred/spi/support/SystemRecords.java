package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads, compare-and-sets and format-checks the library's own records on one backend. These writes
 * make no index entries and need no catalog. Thread-safe.
 *
 * @param pause waits before a retry after a failure, if there was one, or throws once the call's
 *     time is up
 */
public record SystemRecords(Backend backend, BiConsumer<Backoff, @Nullable Throwable> pause) {
  /** The name of a move's feature. */
  public static final String MOVE = "move";

  /** The plan of a move, on its target. */
  public static final Key INCOMING_MOVE = SystemKeys.of("Migration.Plan", "incoming");

  public SystemRecords(Backend backend) {
    this(backend, Backoff::pauseAfter);
  }

  /** Starts a record of a stored format. */
  public static Entity.Builder builder(Key key, long format) {
    return Entity.builder(key).setUnindexed("format", format);
  }

  /** The record, unless its format is later than the latest that the caller knows. */
  public static Entity readable(Entity record, long latest) {
    long format = record.getLong("format");
    if (format > latest) {
      throw new StoreException(
          record.key() + " has format " + format + ", which needs a newer Kindred");
    }
    return record;
  }

  /** Strongly reads a record; null if there is none. */
  public @Nullable Entity get(Key key, Call call) {
    Versioned<Entity> stored = Reads.get(backend, key, call);
    return stored == null ? null : stored.value();
  }

  /**
   * The era of a store without a catalog. It is new, unless it is the target of a move that the
   * first release began. That release fills a target before it gives it a catalog.
   */
  public Catalog.Era firstEra(Call call) {
    return !backend.traits().honours(MOVE) && get(INCOMING_MOVE, call) != null
        ? Catalog.Era.RELEASED
        : Catalog.Era.CURRENT;
  }

  /**
   * Replaces a record by compare-and-set, null being none, and returns what is then stored. The
   * function may run several times, and after a lost reply on its own result.
   */
  public @Nullable Entity update(
      Key key, Function<@Nullable Entity, @Nullable Entity> change, Call call) {
    for (Backoff backoff = new Backoff(call); ; ) {
      Versioned<Entity> stored = Reads.get(backend, key, call);
      Entity before = stored == null ? null : stored.value();
      Entity after = change.apply(before);
      if (Objects.equals(before, after)) {
        return after;
      }
      Mutation write = after == null ? Mutation.delete(key) : Catalog.EMPTY.put(after);
      Outcome outcome =
          backend.commit(
              List.of(write.expecting(stored == null ? Version.ABSENT : stored.version())),
              Catalog.EMPTY,
              call);
      if (outcome.appliedOrThrow()) {
        return after;
      }
      pause.accept(backoff, outcome.cause());
    }
  }

  /** Applies small mutations that are safe to repeat, in batches, each under a call of its own. */
  public void writeAll(List<? extends Mutation> mutations, Catalog catalog, Supplier<Call> calls) {
    for (List<Mutation> left :
        Parts.of(List.<Mutation>copyOf(mutations), backend.traits().writeKeys())) {
      Call call = calls.get();
      for (Backoff backoff = new Backoff(call); !left.isEmpty(); ) {
        List<Outcome> outcomes = backend.write(left, catalog, call);
        List<Mutation> again = new ArrayList<>();
        Throwable cause = null;
        for (int i = 0; i < left.size(); i++) {
          if (!outcomes.get(i).appliedOrThrow()) {
            again.add(left.get(i));
            cause = outcomes.get(i).cause();
          }
        }
        if (!again.isEmpty()) {
          pause.accept(backoff, cause);
        }
        left = again;
      }
    }
  }
}
