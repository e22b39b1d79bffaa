package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One send of one commit: the caller's mutations, and all that {@linkplain Rider rides} with them.
 * What a rider decides from a read it puts under the version read, so a plan that has gone stale
 * meets a conflict, and is made again.
 */
final class CommitPlan {
  private static final List<Rider> RIDERS =
      List.of(new Guards(), new TallyUpdates(), new UniqueValues(), new FeedNotices());

  /** Says that what a rider read already rules out a version that the caller expects. */
  static final class Stale extends RuntimeException {
    Stale() {
      super(null, null, false, false);
    }
  }

  /** Says that a rider has changed what it read, so that the plan must be made again. */
  static final class Again extends RuntimeException {
    Again() {
      super(null, null, false, false);
    }
  }

  final Scope scope;
  final Catalog catalog;
  final Call call;

  /**
   * Whether an earlier plan met a conflict. Until then a rider may guess where it could read, if a
   * wrong guess is a conflict.
   */
  final boolean careful;

  private final Function<Key, @Nullable Versioned<Entity>> known;
  private final Map<Key, Mutation> mutations = new LinkedHashMap<>();
  private final Map<Key, Optional<Versioned<Entity>>> read = new HashMap<>();
  private final List<Key> along = new ArrayList<>(0);
  private boolean conditioned;

  /**
   * A plan of the given mutations alone.
   *
   * @param known gives an entity that the caller has read, under the version that it expects; else
   *     null
   */
  CommitPlan(
      Scope scope,
      Catalog catalog,
      List<Mutation> given,
      Function<Key, @Nullable Versioned<Entity>> known,
      boolean careful,
      Call call) {
    this.scope = scope;
    this.catalog = catalog;
    this.known = known;
    this.careful = careful;
    this.call = call;
    given.forEach(mutation -> mutations.put(mutation.key(), mutation));
  }

  /** Whether anything rides with a write of the key. */
  static boolean hasRiders(Key key, Catalog catalog) {
    for (Rider rider : RIDERS) {
      if (rider.rides(key, catalog)) {
        return true;
      }
    }
    return false;
  }

  /** Lets each rider add its part, and then adds the receipt, if there is one. */
  void addRiders(@Nullable Entity receipt) {
    List<Key> written =
        mutations.values().stream().filter(Mutation::writes).map(Mutation::key).toList();
    for (Rider rider : RIDERS) {
      List<Mutation> writes =
          written.stream()
              .filter(key -> rider.rides(key, catalog))
              .map(key -> requireNonNull(mutations.get(key)))
              .toList();
      if (!writes.isEmpty()) {
        rider.add(writes, this);
      }
    }
    if (receipt != null) {
      putAsRead(receipt);
    }
  }

  /** Adds the put of a record, under the version that the caller has read of it, if any. */
  void putAsRead(Entity record) {
    Mutation check = mutations.get(record.key());
    add(catalog.put(record).expecting(check == null ? null : check.expected()));
  }

  List<Mutation> mutations() {
    return List.copyOf(mutations.values());
  }

  /** What the plan does to a key so far, if anything. */
  @Nullable Mutation get(Key key) {
    return mutations.get(key);
  }

  /** Whether what is stored under a key, or null for nothing, meets the plan's condition on it. */
  boolean allows(Key key, @Nullable Versioned<Entity> stored) {
    Mutation planned = mutations.get(key);
    return planned == null || planned.allows(versionOf(stored));
  }

  /** Adds a mutation, in place of any of its key. */
  void add(Mutation mutation) {
    Mutation replaced = mutations.put(mutation.key(), mutation);
    conditioned |=
        !Objects.equals(mutation.expected(), replaced == null ? null : replaced.expected());
  }

  /** Whether a conflict may be over a rider's condition, and not over one of the caller's. */
  boolean hasOwnConditions() {
    return conditioned;
  }

  /**
   * The entities that the writes replace, read in one request. Each write is put under the version
   * read.
   */
  Map<Key, Entity> replacedBy(List<Mutation> writes) {
    for (Mutation write : writes) {
      if (Version.ABSENT.equals(write.expected())) {
        read.putIfAbsent(write.key(), Optional.empty());
      }
    }
    Map<Key, Versioned<Entity>> stored = storedUnder(writes);
    Map<Key, Entity> replaced = new HashMap<>();
    for (Mutation write : writes) {
      Versioned<Entity> before = stored.get(write.key());
      if (!write.allows(versionOf(before))) {
        throw new Stale();
      }
      add(write.expecting(versionOf(before)));
      if (before != null) {
        replaced.put(write.key(), before.value());
      }
    }
    return replaced;
  }

  /** As {@link #read} for the keys of mutations, but for what the caller has read already. */
  Map<Key, Versioned<Entity>> storedUnder(List<Mutation> given) {
    for (Mutation mutation : given) {
      Versioned<Entity> seen = known.apply(mutation.key());
      if (seen != null) {
        read.putIfAbsent(mutation.key(), Optional.of(seen));
      }
    }
    return read(given.stream().map(Mutation::key).toList());
  }

  /** Has the plan's next request, if it sends one, read these keys too. */
  void readAlong(List<Key> keys) {
    along.addAll(keys);
  }

  /** Strongly reads keys, each at most once in a plan, and gives those found, expired or not. */
  Map<Key, Versioned<Entity>> read(Collection<Key> keys) {
    List<Key> unread =
        read.keySet().containsAll(keys)
            ? List.of()
            : Stream.concat(keys.stream(), along.stream())
                .filter(key -> !read.containsKey(key))
                .distinct()
                .toList();
    Map<Key, Versioned<Entity>> answer =
        Reads.lookup(scope.withExpired().backend(), unread, Consistency.STRONG, call);
    unread.forEach(key -> read.put(key, Optional.ofNullable(answer.get(key))));
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    keys.forEach(key -> requireNonNull(read.get(key)).ifPresent(stored -> found.put(key, stored)));
    return found;
  }

  static Version versionOf(@Nullable Versioned<Entity> stored) {
    return stored == null ? Version.ABSENT : stored.version();
  }
}
