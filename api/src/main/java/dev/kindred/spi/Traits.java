package dev.kindred.spi;

import dev.kindred.BulkOptions;
import dev.kindred.KindRule;
import dev.kindred.LimitExceededException;
import dev.kindred.Rate;
import dev.kindred.spi.support.Copyable;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a backend can do, and how the Store should drive it. Start from {@link #defaults()}, and
 * name what differs. No trait but {@link #interleavesTypes} and {@link #ownLimits} changes what a
 * program observes. Immutable.
 */
public final class Traits {
  /** The features that the Store itself honours, over any backend. */
  private static final Set<String> KEPT_BY_STORE =
      Stream.of(KindRule.Type.values())
          .map(KindRule.Type::toString)
          .collect(Collectors.toUnmodifiableSet());

  private static final class State extends Copyable<State> {
    int lookupKeys = 100;
    int writeKeys = 100;
    int commitKeys = 100;
    long writeBytes = 1 << 20;
    int parallelism = 4;
    boolean fenced;
    boolean roundTrips = true;
    boolean hotSpots = true;
    boolean indexesNatively;
    boolean rewritesToCheck;
    boolean patches;
    boolean patchesEventual;
    boolean mergesRanges;
    BiPredicate<KindName, Call> interleaves = (kind, call) -> false;
    @Nullable BiFunction<Mutation, Catalog, @Nullable LimitExceededException> ownLimits;
    LongSupplier ids = Ids::next;
    Set<String> features = Set.of();
  }

  /** Not a seeded generator: clones of one process image would all draw the same ids from it. */
  private static final class Ids {
    static final SecureRandom RANDOM = new SecureRandom();

    static long next() {
      return RANDOM.nextLong(1, 1L << 53);
    }
  }

  private final State state;

  private Traits(State state) {
    this.state = state;
  }

  private Traits with(Consumer<State> change) {
    return new Traits(state.with(change));
  }

  /** A remote store with no shortcuts: 100 keys and 1 MiB in a request, and 4 requests at once. */
  public static Traits defaults() {
    return new Traits(new State());
  }

  /** The most keys in one lookup. */
  public Traits lookupKeys(int most) {
    return with(copy -> copy.lookupKeys = most);
  }

  public int lookupKeys() {
    return state.lookupKeys;
  }

  /** The most mutations in one batch write. */
  public Traits writeKeys(int most) {
    return with(copy -> copy.writeKeys = most);
  }

  public int writeKeys() {
    return state.writeKeys;
  }

  /** The most mutations in one commit, if over 100. Only bulk work makes use of more. */
  public Traits commitKeys(int most) {
    return with(copy -> copy.commitKeys = Math.max(100, most));
  }

  public int commitKeys() {
    return state.commitKeys;
  }

  /** The most {@link Mutation#bytes()} in one batch write of several mutations. */
  public Traits writeBytes(long most) {
    return with(copy -> copy.writeBytes = most);
  }

  public long writeBytes() {
    return state.writeBytes;
  }

  /** How many requests of one batch may run at once. */
  public Traits parallelism(int requests) {
    return with(copy -> copy.parallelism = requests);
  }

  public int parallelism() {
    return state.parallelism;
  }

  /**
   * Whether the backend tests {@link Catalog#isStale} inside every commit and write, and answers
   * {@link Outcome#staleCatalog} if it is. In return, schema changes need not wait for leases to
   * end, nor verify an index.
   */
  public Traits fenced(boolean fenced) {
    return with(copy -> copy.fenced = fenced);
  }

  public boolean fenced() {
    return state.fenced;
  }

  /** Whether a request crosses a network. If so, the Store shares requests, and reads ahead. */
  public Traits roundTrips(boolean has) {
    return with(copy -> copy.roundTrips = has);
  }

  public boolean roundTrips() {
    return state.roundTrips;
  }

  /**
   * Whether the server splits its load by key range. If so, bulk work starts slowly, and avoids key
   * order.
   */
  public Traits hotSpots(boolean has) {
    return with(copy -> copy.hotSpots = has);
  }

  public boolean hotSpots() {
    return state.hotSpots;
  }

  /**
   * Whether the server indexes entities by their own values, so that an index can be complete
   * without a build. Only then may it be {@linkplain dev.kindred.Admin#adopt adopted}.
   */
  public Traits indexesNatively(boolean does) {
    return with(copy -> copy.indexesNatively = does);
  }

  public boolean indexesNatively() {
    return state.indexesNatively;
  }

  /**
   * Whether a put that leaves an entity as it is keeps its version, and takes fewer requests than a
   * check. The library may then test a record of its own that way.
   */
  public Traits rewritesToCheck(boolean does) {
    return with(copy -> copy.rewritesToCheck = does);
  }

  public boolean rewritesToCheck() {
    return state.rewritesToCheck;
  }

  /** Whether the backend wants to be offered a {@link Mutation.Update}. */
  public Traits patches(boolean does) {
    return with(copy -> copy.patches = does);
  }

  public boolean patches() {
    return state.patches;
  }

  /**
   * Whether it also wants those patches that touch properties of ready, eventual indexes without
   * types. It must keep their entries right, or decline.
   */
  public Traits patchesEventual(boolean does) {
    return with(copy -> copy.patchesEventual = does);
  }

  public boolean patchesEventual() {
    return state.patchesEventual;
  }

  /**
   * Whether the backend's scans and counts keep to {@link Range#merged()}. If not, the Store merges
   * the ranges itself.
   */
  public Traits mergesRanges(boolean does) {
    return with(copy -> copy.mergesRanges = does);
  }

  public boolean mergesRanges() {
    return state.mergesRanges;
  }

  /**
   * The kinds of which the server sorts timestamps among longs and strings among blobs: see {@link
   * Interleaving}. Only a backend over several others answers differently for two kinds.
   */
  public Traits interleavesTypes(BiPredicate<KindName, Call> kinds) {
    return with(copy -> copy.interleaves = kinds);
  }

  public boolean interleavesTypes(KindName kind, Call call) {
    return state.interleaves.test(kind, call);
  }

  /**
   * The error, or null, with which the backend refuses a put that is within the {@link
   * dev.kindred.Limits}, because its server counts otherwise. A move or an import asks before it
   * writes anything.
   */
  public Traits ownLimits(BiFunction<Mutation, Catalog, @Nullable LimitExceededException> refusal) {
    return with(copy -> copy.ownLimits = refusal);
  }

  public boolean hasOwnLimits() {
    return state.ownLimits != null;
  }

  public void checkOwnLimits(Mutation put, Catalog catalog) {
    LimitExceededException refusal =
        state.ownLimits == null ? null : state.ownLimits.apply(put, catalog);
    if (refusal != null) {
      throw refusal;
    }
  }

  /**
   * Another source of ids, scattered from 1 to 2^53 - 1. Each is written only under a check that
   * its key is free.
   */
  public Traits ids(LongSupplier ids) {
    return with(copy -> copy.ids = ids);
  }

  public long nextId() {
    return state.ids.getAsLong();
  }

  /** Adds the name of a {@link Catalog.Feature} that this backend honours. */
  public Traits honouring(String feature) {
    Set<String> features = new HashSet<>(state.features);
    features.add(feature);
    return with(copy -> copy.features = features);
  }

  public boolean honours(String feature) {
    return state.features.contains(feature) || KEPT_BY_STORE.contains(feature);
  }

  /** The number of workers for bulk work on this backend. */
  public int workers(BulkOptions options) {
    return options.workers().orElse(roundTrips() ? 16 : 2);
  }

  /** The rate of bulk work on this backend. */
  public Rate rate(BulkOptions options) {
    return options.rate().orElse(hotSpots() ? Rate.rampUp() : Rate.unlimited());
  }
}
