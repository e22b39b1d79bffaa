package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import java.util.List;
import java.util.function.Consumer;

/**
 * Drives a move from a source to a target, one {@link KindGroup} at a time: {@link #preflight},
 * {@link #start}, {@link #backfill}, {@link #verify}, {@link #cutover}, {@link #finish}, {@link
 * #purge}. The application runs on a {@link MigratingBackend} over the same two stores throughout.
 *
 * <p>All state is in the stores. Every step blocks until it is done, may be killed at any point and
 * run again, and is safe beside other coordinators. A step that is not legal throws {@link
 * MigrationException} with the reason, and changes nothing. Thread-safe.
 */
public final class Migration implements AutoCloseable {
  private final Coordinator coordinator;

  Migration(Stores stores, MigrationOptions options) {
    this.coordinator = new Coordinator(stores, options, new Usage());
  }

  /** Opens the stores at two URLs. The source stays the source after a cutover. */
  public static Migration open(String sourceUrl, String targetUrl) {
    return open(sourceUrl, targetUrl, MigrationOptions.defaults());
  }

  /** Opens the stores at two URLs, with options. */
  public static Migration open(String sourceUrl, String targetUrl, MigrationOptions options) {
    return new Migration(Stores.open(sourceUrl, targetUrl), options);
  }

  /** Takes over two backends, and closes them when it is closed itself. */
  public static Migration open(Backend source, Backend target) {
    return open(source, target, MigrationOptions.defaults());
  }

  /** Takes over two backends, with options. */
  public static Migration open(Backend source, Backend target, MigrationOptions options) {
    return new Migration(new Stores(source, target, new Environment()), options);
  }

  /**
   * Reads the whole group, and reports its size, the data over the portable limits and the indexes
   * that the target lacks. It creates the target's tables, and writes no entity.
   */
  public Preflight preflight(KindGroup group) {
    return new Admission(coordinator).preflight(group);
  }

  /** Whether the source holds no entity of the group, as when its URL is mistyped. */
  public boolean hasNothingToMove(KindGroup group) {
    return new Admission(coordinator).hasNothingToMove(group);
  }

  /**
   * Begins dual write, and returns once every process has, or is refused for lack of the adapter.
   * That takes the catalog's lease plus its commit timeout, 30 seconds by default. The target must
   * hold nothing of the group.
   */
  public void start(KindGroup group) {
    start(group, 0);
  }

  /**
   * As {@link #start(KindGroup)}, for an application that commits so often at its peak. Each commit
   * will write a record of a new kind, which a cloud store must meet gradually. So the start first
   * writes and deletes such records, ramping up like bulk work: about 20 minutes to reach 2,000.
   */
  public void start(KindGroup group, int commitsPerSecond) {
    if (commitsPerSecond < 0 || commitsPerSecond > 1_000_000) {
      throw new InvalidInputException(
          "The commits a second must lie between 0 and 1,000,000, not " + commitsPerSecond);
    }
    new Admission(coordinator).start(group, commitsPerSecond);
  }

  /** Copies the group's entities to the target, going on from where an earlier run stopped. */
  public void backfill(String group) {
    new Backfill(coordinator.move(group)).run();
  }

  /**
   * Compares the two sides in both directions, going on from where an unfinished run stopped.
   * Writes that are under way are not reported. Only a clean result allows a cutover.
   */
  public Verification verify(String group) {
    return new Verifier(coordinator.move(group), null).run();
  }

  /**
   * As {@link #verify}, and makes the mirror agree with the primary wherever it does not. If that
   * changed anything, the group remains unverified: find the cause, then verify again.
   */
  public Verification repair(String group) {
    return repair(group, discarded -> {});
  }

  /**
   * As {@link #repair(String)}, and first hands over each entity of the mirror that it replaces or
   * deletes, one at a time. If the consumer throws, that entity stays as it is.
   */
  public Verification repair(String group, Consumer<Entity> discarded) {
    return new Verifier(coordinator.move(group), discarded).run();
  }

  /**
   * Brings the mirror up to every commit made before the call, and returns how many were pending.
   * The application's processes do the same by themselves.
   */
  public long catchUp(String group) {
    Move move = coordinator.move(group);
    Gates gates = move.mirroredGates("catch up");
    move.started("catch up");
    return move.copier(gates).drain();
  }

  /**
   * Sets the share of the application's reads, from 0 to 1, whose entities are compared with the
   * mirror in the background once the backfill is done. It starts at 0.001. A mismatch makes the
   * group unverified.
   */
  public void shadowReads(String group, double share) {
    if (!(share >= 0 && share <= 1)) {
      throw new InvalidInputException(
          "The share of shadow reads must lie between 0 and 1, not " + share);
    }
    coordinator.move(group).update(progress -> progress.withShadowRate(share));
  }

  /**
   * Makes the target the primary, and the source its mirror. Writes wait meanwhile, for a little
   * more than the {@linkplain MigrationOptions#readLease read lease}; reads go on.
   */
  public void cutover(String group) {
    new Cutover(coordinator.move(group), Side.TARGET).run();
  }

  /**
   * Makes the source the primary again, in the same way, with every write made since the cutover.
   */
  public void rollback(String group) {
    new Cutover(coordinator.move(group), Side.SOURCE).run();
  }

  /**
   * Ends a cutover or rollback that holds writes, if there is one. It is undone, unless it has
   * passed its commit point; the {@link #status} tells which.
   */
  public void abort(String group) {
    Move move = coordinator.move(group);
    Gates gates = move.gates();
    if (gates.isFrozen()) {
      gates.abort(move.stores(), move.call());
    }
  }

  /**
   * Ends dual write for good, after a cutover and {@linkplain MigrationOptions#verifiesAtFinish one
   * more verify}. Once {@link KindGroup#all()} is finished, the application can open the target
   * alone.
   */
  public void finish(String group) {
    new Ending(coordinator.move(group)).finish();
  }

  /**
   * Gives up the latest group while the source is its primary, and deletes its copy from the
   * target. Its kinds can then start again.
   */
  public void cancel(String group) {
    new Ending(coordinator.move(group)).cancel();
  }

  /** Deletes a finished group's entities from the source, and returns how many this run deleted. */
  public long purge(String group) {
    return new Ending(coordinator.move(group)).purge();
  }

  /** The state of every group, in the order in which they started. */
  public List<GroupStatus> status() {
    Plan plan = coordinator.plan();
    return plan.groups().stream()
        .map(group -> new Move(coordinator, plan, group).status())
        .toList();
  }

  /** The state of one group. */
  public GroupStatus status(String group) {
    return coordinator.move(group).status();
  }

  @Override
  public void close() {
    coordinator.stores().close();
  }
}
