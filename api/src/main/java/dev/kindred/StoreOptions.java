package dev.kindred;

import dev.kindred.spi.support.Copyable;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link Store}. Immutable. */
public final class StoreOptions {
  private static final class State extends Copyable<State> {
    Duration timeout = Duration.ofSeconds(30);
    Duration catalogLease = Duration.ofSeconds(10);
    Duration commitTimeout = Duration.ofSeconds(20);
    Clock clock = Clock.systemUTC();
    Duration reclaimInterval = Duration.ofMinutes(1);
    MappingProfile mapping = MappingProfile.defaults();
    int concurrentGets = 16;
    List<String> cursorSecrets = List.of();
    @Nullable Executor executor;
    @Nullable Telemetry telemetry;
    boolean resendBlindWrites;
    boolean runTransactionsTwice;
    @Nullable IndexRecorder indexRecorder;
  }

  private final State state;

  private StoreOptions(State state) {
    this.state = state;
  }

  private StoreOptions with(Consumer<State> change) {
    return new StoreOptions(state.with(change));
  }

  public static StoreOptions defaults() {
    return new StoreOptions(new State());
  }

  /**
   * The time allowed, retries included, for one call or transaction, and for each step of a batch
   * or query. The default is 30 seconds. {@link Store#withTimeout} bounds whole calls.
   */
  public StoreOptions timeout(Duration timeout) {
    return with(copy -> copy.timeout = positive("timeout", timeout));
  }

  /**
   * Sets how long a schema change waits for other processes. Each process keeps a copy of the
   * catalog, the stored list of indexes and rules, and a change waits for the sum of these two
   * times so that no old copy is still in use. The process that creates the catalog stores both,
   * and all others follow those.
   *
   * @param lease how long a process may use its copy without reading it again (default 10 seconds)
   * @param commitTimeout how long after that a write planned under the copy may still run (default
   *     20 seconds)
   */
  public StoreOptions catalogLease(Duration lease, Duration commitTimeout) {
    return with(
        copy -> {
          copy.catalogLease = positive("catalog lease", lease);
          copy.commitTimeout = positive("commit timeout", commitTimeout);
        });
  }

  /** The clock behind {@link Store#clock()}. Deadlines and leases use monotonic time instead. */
  public StoreOptions clock(Clock clock) {
    return with(copy -> copy.clock = clock);
  }

  /**
   * How often a process that writes deletes some of the entities that have {@linkplain
   * Schema#expiring expired} (default a minute). This only frees space: they are absent either way.
   */
  public StoreOptions reclaimInterval(Duration interval) {
    return with(copy -> copy.reclaimInterval = positive("reclaim interval", interval));
  }

  /** The conventions and converters by which repositories map classes. */
  public StoreOptions mapping(MappingProfile profile) {
    return with(copy -> copy.mapping = profile);
  }

  /**
   * How many blocking gets to a remote backend may be under way at once, each as a request of its
   * own (default 16). Further gets, and asynchronous ones, are collected into shared requests, of
   * which half as many run at once. A higher number lowers latency under load, and sends more
   * requests.
   */
  public StoreOptions concurrentGets(int requests) {
    if (requests < 1 || requests > 10_000) {
      throw new InvalidInputException(
          "concurrentGets must lie between 1 and 10,000, not " + requests);
    }
    return with(copy -> copy.concurrentGets = requests);
  }

  /**
   * Runs the store's asynchronous calls, their callbacks and the parts of its batches on the
   * application's executor, which may make virtual threads. The store never shuts it down. By
   * default it has up to 80 threads of its own.
   */
  public StoreOptions executor(Executor executor) {
    return with(copy -> copy.executor = executor);
  }

  /**
   * Seals cursors with this secret in place of the store's own, so that stores which have the same
   * one can share cursors. Those sealed with a former secret, or with the store's own, still open.
   *
   * @param secret at least 32 random characters, as from {@code openssl rand -base64 32}
   */
  public StoreOptions cursorSecret(String secret, String... former) {
    List<String> secrets = Stream.concat(Stream.of(secret), Stream.of(former)).toList();
    if (secrets.stream().anyMatch(each -> each.length() < 32)) {
      throw new InvalidInputException("A cursor secret needs at least 32 random characters");
    }
    return with(copy -> copy.cursorSecrets = secrets);
  }

  /** Where to report each operation and its cost. By default nothing is measured. */
  public StoreOptions telemetry(Telemetry telemetry) {
    return with(copy -> copy.telemetry = telemetry);
  }

  /**
   * Sends a put or delete that has no condition again after a lost reply, as the vendors' SDKs do,
   * instead of raising {@link CommitUnknownException}. It may then apply twice, and so undo what
   * another writer stored in between.
   */
  public StoreOptions resendBlindWrites() {
    return with(copy -> copy.resendBlindWrites = true);
  }

  /**
   * For tests: runs each transaction's body one extra time and discards that run, so that a body
   * with side effects shows them twice.
   */
  public StoreOptions runTransactionsTwice() {
    return with(copy -> copy.runTransactionsTwice = true);
  }

  /**
   * For tests: a query that lacks an index reads its whole kind instead of failing, and the
   * recorder notes the index to declare.
   */
  public StoreOptions recordIndexes(IndexRecorder recorder) {
    return with(copy -> copy.indexRecorder = recorder);
  }

  public Duration timeout() {
    return state.timeout;
  }

  public Duration catalogLease() {
    return state.catalogLease;
  }

  public Duration commitTimeout() {
    return state.commitTimeout;
  }

  public Clock clock() {
    return state.clock;
  }

  public Duration reclaimInterval() {
    return state.reclaimInterval;
  }

  public MappingProfile mapping() {
    return state.mapping;
  }

  public int concurrentGets() {
    return state.concurrentGets;
  }

  /** The secret to seal cursors with, and then the former ones; none if the store keeps its own. */
  public List<String> cursorSecrets() {
    return state.cursorSecrets;
  }

  public Optional<Executor> executor() {
    return Optional.ofNullable(state.executor);
  }

  public Optional<Telemetry> telemetry() {
    return Optional.ofNullable(state.telemetry);
  }

  public boolean resendsBlindWrites() {
    return state.resendBlindWrites;
  }

  public boolean runsTransactionsTwice() {
    return state.runTransactionsTwice;
  }

  public Optional<IndexRecorder> indexRecorder() {
    return Optional.ofNullable(state.indexRecorder);
  }

  private static Duration positive(String what, Duration duration) {
    if (duration.compareTo(Duration.ofMillis(1)) < 0 || duration.toDays() > 365) {
      throw new InvalidInputException(
          "The " + what + " must lie between a millisecond and a year, not " + duration);
    }
    return duration;
  }
}
