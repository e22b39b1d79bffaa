package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The role of one side for one group, as read at some time. No state ever comes back.
 *
 * <p>A change is decided on the first copy, and the others follow. Nobody acts on the new state
 * before every copy has it, and by then no check of the old state can hold.
 */
record Gate(Group group, Side side, Role role, long epoch, List<Version> versions) {
  /** The names are stored. */
  enum Role {
    PRIMARY,
    MIRROR,
    FROZEN,
    SOLO,
    RETIRED
  }

  /** The property that holds the role. */
  static final String ROLE = "role";

  /** How long a reader leaves a change to its maker, before it completes the change itself. */
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private static final Duration FIRST_PAUSE = Duration.ofMillis(2);

  /** One copy as it is stored. */
  private record Copy(Key key, Role role, long epoch, Version version) {
    static Copy of(Versioned<Entity> stored) {
      Entity copy = Records.checked(stored.value());
      return new Copy(
          copy.key(), Role.valueOf(copy.getString(ROLE)), copy.getLong("epoch"), stored.version());
    }

    /** Rises with every change: only PRIMARY and MIRROR begin an epoch. */
    long step() {
      return 2 * epoch + (role == Role.PRIMARY || role == Role.MIRROR ? 0 : 1);
    }
  }

  /** Reads the gate once all its copies agree. */
  static Gate read(Stores stores, Group group, Side side, Call call) {
    return read(stores, group, side, PATIENCE, call);
  }

  private static Gate read(Stores stores, Group group, Side side, Duration patience, Call call) {
    Environment environment = stores.environment();
    long helpFrom = environment.nanoTime() + patience.toNanos();
    for (Backoff backoff = new Backoff(call, FIRST_PAUSE); ; environment.backOff(backoff, null)) {
      List<Copy> copies = copies(stores, group, side, call);
      // A lookup is no snapshot, so the first copy need not be the newest that it saw.
      Copy newest = Collections.max(copies, Comparator.comparingLong(Copy::step));
      List<Copy> behind = copies.stream().filter(copy -> copy.step() < newest.step()).toList();
      if (behind.isEmpty()) {
        return new Gate(
            group, side, newest.role, newest.epoch, copies.stream().map(Copy::version).toList());
      } else if (environment.nanoTime() - helpFrom >= 0) {
        environment
            .parallel()
            .forEach(
                behind,
                copy ->
                    write(
                        stores,
                        side,
                        put(copy.key, newest.role, newest.epoch),
                        copy.version,
                        call));
      }
    }
  }

  private static List<Copy> copies(Stores stores, Group group, Side side, Call call) {
    List<Key> keys = IntStream.range(0, group.gateCopies()).mapToObj(group::gate).toList();
    Map<Key, Versioned<Entity>> found = stores.lookup(side, keys, call);
    if (found.size() < keys.size()) {
      throw group.unknownTo(side);
    }
    return keys.stream().map(key -> Copy.of(requireNonNull(found.get(key)))).toList();
  }

  /** Makes the gate of a group that nobody knows of yet. */
  static void create(Stores stores, Group group, Side side, Role role, Call call) {
    stores.commit(side, putAll(group, role, 0, Version.ABSENT), Catalog.EMPTY, call);
  }

  /**
   * Changes the gate if it is still as read. Read it again to learn what it has become.
   *
   * <p>One commit of all copies is quickest. But DynamoDB cancels it whenever another commit is
   * checking any of them, so on a busy store they change one by one.
   */
  void change(Stores stores, Role next, long nextEpoch, Call call) {
    List<Mutation> puts = putAll(group, next, nextEpoch, versions.get(0));
    Call brief = call.endingBy(System.nanoTime() + call.remaining().toNanos() / 16);
    Outcome atOnce = stores.on(side).commit(puts, Catalog.EMPTY, brief);
    if (atOnce.status() != Outcome.Status.CONFLICT && !atOnce.appliedOrThrow()) {
      write(stores, side, puts.get(0), versions.get(0), call);
      read(stores, group, side, Duration.ZERO, call);
    }
  }

  private static void write(Stores stores, Side side, Mutation put, Version expected, Call call) {
    stores.commit(side, List.of(put.expecting(expected)), Catalog.EMPTY, FIRST_PAUSE, call);
  }

  private static List<Mutation> putAll(Group group, Role role, long epoch, Version first) {
    return IntStream.range(0, group.gateCopies())
        .mapToObj(copy -> put(group.gate(copy), role, epoch).expecting(copy == 0 ? first : null))
        .toList();
  }

  private static Mutation put(Key copy, Role role, long epoch) {
    return Catalog.EMPTY.put(
        Records.builder(copy).setUnindexed(ROLE, role.name()).setUnindexed("epoch", epoch).build());
  }

  boolean is(Role wanted, long inEpoch) {
    return role == wanted && epoch == inEpoch;
  }

  /** What a commit includes to land only while the gate is as read. */
  Mutation check(Stores stores) {
    return check(stores.environment().random().nextInt(versions.size()));
  }

  /** The same test on the copy that any number picks. */
  Mutation check(int number) {
    int copy = Math.floorMod(number, versions.size());
    return Mutation.check(group.gate(copy), versions.get(copy));
  }

  /** The same test as a put that changes nothing, for a backend on which that is quicker. */
  Mutation rewrite(Stores stores) {
    Mutation check = check(stores);
    return put(check.key(), role, epoch).expecting(check.expected());
  }

  /** Reads any copy. If that is as read, nobody has acted on a later state. */
  boolean stillHolds(Stores stores, Call call) {
    return holds(stores, check(stores), call);
  }

  /** Reads the first copy. If that is as read, no check of this gate can have failed. */
  boolean isUnchanged(Stores stores, Call call) {
    return holds(stores, check(0), call);
  }

  private boolean holds(Stores stores, Mutation check, Call call) {
    return check.allows(Records.version(stores.get(side, check.key(), call)));
  }
}
