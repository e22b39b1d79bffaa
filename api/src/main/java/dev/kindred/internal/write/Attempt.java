package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one run of a transaction's body has read and wants to write. */
final class Attempt implements Commit.Source {
  /** One key: what was read of it, if anything, and its latest write, if any. */
  private static final class KeyUse {
    @Nullable Version version;
    @Nullable Entity read;
    @Nullable Change change;

    @Nullable Entity visible() {
      return change == null ? read : change.mutation().stores();
    }
  }

  /** Which run of the body this is, from 1. */
  final int number;

  private final Call call;
  private final Map<Key, KeyUse> uses = new LinkedHashMap<>();

  /** The changes that stand in for what a function will make of their keys, once those are read. */
  private final Map<Key, Function<@Nullable Entity, Change>> merges = new LinkedHashMap<>();

  private long bytes;
  private int entries;
  private final List<Predicate<Catalog>> guarding = new ArrayList<>(0);
  private @Nullable Entity receipt;
  private final Thread owner = Thread.currentThread();
  private volatile @Nullable StoreException misuse;
  private boolean ended;

  /** An attempt that runs on this thread. */
  Attempt(int number, Call call) {
    this.number = number;
    this.call = call;
  }

  /** The deadline of the transaction, which must still be running. */
  Call call() {
    if (!Thread.currentThread().equals(owner)) {
      StoreException refusal =
          new InvalidInputException(
              "A transaction can be used only inside its body, and on the body's own thread. Use getAll and putAll to do several things at once.");
      misuse = refusal;
      throw refusal;
    } else if (ended) {
      throw new StoreException("The transaction has ended. Use it only inside its body.");
    } else if (call.expired()) {
      throw Backoff.timedOut(null);
    }
    return call;
  }

  /**
   * Fails if another thread was refused, even if the body never heard of it: that thread's writes
   * are missing.
   */
  void checkUse() {
    StoreException refusal = misuse;
    if (refusal != null) {
      throw refusal;
    }
  }

  void end() {
    ended = true;
  }

  /**
   * Reads those of the keys that this attempt has not touched yet, and all that merges wait for.
   */
  void load(Scope scope, Collection<Key> keys) {
    Call running = call();
    Set<Key> unread = new LinkedHashSet<>(Math.min(keys.size(), Limits.TRANSACTION_KEYS) * 2);
    for (Key key : keys) {
      if (!uses.containsKey(key.requireComplete()) && unread.add(key)) {
        Commit.checkLimits(key, uses.size() + unread.size(), 0, 0);
      }
    }
    if (!unread.isEmpty() || keys.stream().anyMatch(merges::containsKey)) {
      read(scope, unread, running);
    }
  }

  private void read(Scope scope, Set<Key> unread, Call running) {
    List<Key> waiting = List.copyOf(merges.keySet());
    List<Key> keys = Stream.concat(unread.stream(), waiting.stream()).toList();
    Map<Key, Versioned<Entity>> found =
        Reads.lookup(scope.backend(), keys, Consistency.STRONG, running);
    for (Key key : keys) {
      Versioned<Entity> stored = found.get(key);
      KeyUse use = uses.computeIfAbsent(key, unused -> new KeyUse());
      if (use.version == null) {
        use.version = stored == null ? Version.ABSENT : stored.version();
        use.read = stored == null ? null : stored.value();
      }
    }
    // A merge that fails stays, so the attempt cannot commit even if the body catches the error.
    for (Key key : waiting) {
      buffer(List.of(requireNonNull(merges.get(key)).apply(requireNonNull(uses.get(key)).read)));
    }
  }

  /** Leaves a key that was only read out of the commit. */
  void forget(Key key) {
    uses.remove(key);
  }

  boolean hasTouched(Key key) {
    return uses.containsKey(key);
  }

  boolean hasWritten(Key key) {
    KeyUse use = uses.get(key);
    return use != null && use.change != null;
  }

  /**
   * Whether those of the entities that this attempt overwrites or deletes are still stored as
   * given. It reads those that it has not read, so that the commit checks them too.
   */
  boolean replacesOnly(Map<Key, Entity> expected, Scope scope) {
    List<Key> replaced =
        uses.keySet().stream().filter(key -> hasWritten(key) && expected.containsKey(key)).toList();
    Set<Key> unread = new LinkedHashSet<>(replaced);
    unread.removeIf(key -> requireNonNull(uses.get(key)).version != null);
    if (!unread.isEmpty()) {
      read(scope, unread, call());
    }
    return replaced.stream()
        .allMatch(key -> Objects.equals(expected.get(key), requireNonNull(uses.get(key)).read));
  }

  /** The error of a commit that may have landed unseen. It names a user's key if there is one. */
  CommitUnknownException unknownOutcome() {
    return new CommitUnknownException(
        Stream.concat(writes().keySet().stream(), Stream.ofNullable(receipt).map(Entity::key))
            .min(Commit.USERS_FIRST)
            .orElseThrow(),
        null);
  }

  /** Buffers a change under an untouched key, to be replaced once that has been read. */
  void mergeLater(Change draft, Function<@Nullable Entity, Change> over) {
    buffer(List.of(draft));
    merges.put(draft.key(), over);
  }

  /** Reads the keys that merges wait for, in one request. */
  void finishMerges(Scope scope) {
    if (!merges.isEmpty()) {
      read(scope, Set.of(), call());
    }
  }

  /**
   * Reads the guards or the claim that stand for all that a query finds. The commit checks them,
   * and that the catalog still passes the test, so that every writer keeps them up.
   */
  void loadGuards(Scope scope, Collection<Key> guards, Predicate<Catalog> ready) {
    load(scope, guards);
    guarding.add(ready);
  }

  /** The entity that the body sees under a loaded key. */
  @Nullable Entity visible(Key key) {
    return requireNonNull(uses.get(key)).visible();
  }

  /** Checks a write, without buffering it. */
  Change prepare(Scope scope, Write write) {
    return Change.plan(scope, write, call());
  }

  /** Buffers changes. A merge that one replaces runs first, as it may refuse what is stored. */
  void buffer(List<Change> changes, Scope scope) {
    if (!merges.isEmpty() && changes.stream().map(Change::key).anyMatch(merges::containsKey)) {
      finishMerges(scope);
    }
    buffer(changes);
  }

  /** Buffers the changes, or none of them if they pass a limit. */
  private void buffer(List<Change> changes) {
    Map<Key, Change> latest = new LinkedHashMap<>();
    int keys = uses.size();
    long newBytes = bytes;
    int newEntries = entries;
    for (Change change : changes) {
      while (change.generatesId()
          && (uses.containsKey(change.key()) || latest.containsKey(change.key()))) {
        change.regenerateId();
      }
      KeyUse use = uses.get(change.key());
      Change replaced = latest.put(change.key(), change);
      keys += use == null && replaced == null ? 1 : 0;
      replaced = replaced == null && use != null ? use.change : replaced;
      newBytes += bytes(change) - bytes(replaced);
      newEntries += entries(change) - entries(replaced);
      Commit.checkLimits(change.key(), keys, newBytes, newEntries);
    }
    bytes = newBytes;
    entries = newEntries;
    for (Change change : latest.values()) {
      KeyUse use = uses.computeIfAbsent(change.key(), key -> new KeyUse());
      use.change = change;
      merges.remove(change.key());
      use.version = change.generatesId() ? Version.ABSENT : use.version;
    }
  }

  private static int bytes(@Nullable Change change) {
    return change == null || change.mutation().stores() == null ? 0 : change.mutation().bytes();
  }

  private static int entries(@Nullable Change change) {
    return change == null ? 0 : change.mutation().entries().size();
  }

  /** The buffered writes; a null stands for a delete. */
  Map<Key, @Nullable Entity> writes() {
    Map<Key, @Nullable Entity> writes = new HashMap<>();
    uses.forEach(
        (key, use) -> {
          if (use.change != null) {
            writes.put(key, use.visible());
          }
        });
    return writes;
  }

  /** Every key touched, in order. */
  Set<Key> keys() {
    return uses.keySet();
  }

  /** Whether there is nothing to commit: no write, and at most one read, which is atomic itself. */
  boolean isTrivial() {
    return uses.isEmpty()
        || (uses.size() == 1
            && receipt == null
            && guarding.isEmpty()
            && uses.values().iterator().next().change == null);
  }

  /** The writes, each under the version read, and a check for every key that was only read. */
  @Override
  public List<Mutation> mutations(Catalog catalog) {
    for (Predicate<Catalog> ready : guarding) {
      if (!ready.test(catalog)) {
        throw new IndexNotReadyException(
            "A guarded group or a unique index that the transaction queried has been dropped. Nothing was written.");
      }
    }
    List<Mutation> mutations = new ArrayList<>(uses.size());
    uses.forEach(
        (key, use) ->
            mutations.add(
                use.change == null
                    ? Mutation.check(key, requireNonNull(use.version))
                    : use.change.mutation(catalog).expecting(use.version)));
    return mutations;
  }

  /** Has the commit store a receipt, whose key this attempt has read. */
  void commitWith(Entity receipt) {
    this.receipt = receipt;
  }

  @Override
  public @Nullable Entity receipt() {
    return receipt;
  }

  /** A check for every key read. */
  List<Mutation> checks() {
    List<Mutation> checks = new ArrayList<>();
    uses.forEach(
        (key, use) -> {
          if (use.version != null) {
            checks.add(Mutation.check(key, use.version));
          }
        });
    return checks;
  }

  @Override
  public @Nullable Versioned<Entity> known(Key key) {
    KeyUse use = uses.get(key);
    return use == null || use.read == null
        ? null
        : new Versioned<>(use.read, requireNonNull(use.version));
  }

  /**
   * Whether the commit takes a receipt or ends a version that it checks, so that it cannot apply
   * twice. Rewriting an equal entity does not count, as Datastore keeps the version then.
   */
  @Override
  public boolean resendable() {
    return receipt != null
        || uses.values().stream()
            .anyMatch(
                use -> use.change != null && use.read != null && !use.read.equals(use.visible()));
  }
}
