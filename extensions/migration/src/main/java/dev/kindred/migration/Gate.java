package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Backoff;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The role of one side for one group, as read at some time. All its copies change in one commit, so
 * a check on any of them holds only while the gate is as read. No state ever comes back.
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

  static Gate read(Stores stores, Group group, Side side, Call call) {
    List<Key> keys = IntStream.range(0, group.gateCopies()).mapToObj(group::gate).toList();
    for (Backoff backoff = new Backoff(call); ; stores.environment().backOff(backoff, null)) {
      Map<Key, Versioned<Entity>> found = stores.lookup(side, keys, call);
      if (found.size() < keys.size()) {
        throw new MigrationException(
            "The store given as the "
                + side
                + " knows nothing of group "
                + group.name()
                + ". Check that it is the one with which the move started.");
      }
      List<Versioned<Entity>> copies =
          keys.stream().map(key -> requireNonNull(found.get(key))).toList();
      Entity first = Records.checked(copies.get(0).value());
      // A lookup is no snapshot: it may have met the gate changing.
      if (copies.stream().allMatch(copy -> copy.value().withKey(first.key()).equals(first))) {
        return new Gate(
            group,
            side,
            Role.valueOf(first.getString("role")),
            first.getLong("epoch"),
            copies.stream().map(Versioned::version).toList());
      }
    }
  }

  /** Makes the gate of a group that nobody knows of yet. */
  static void create(Stores stores, Group group, Side side, Role role, Call call) {
    write(stores, group, side, role, 0, Version.ABSENT, call);
  }

  /** Changes the gate if it is still as read. Read it again to learn what it has become. */
  void change(Stores stores, Role next, long nextEpoch, Call call) {
    write(stores, group, side, next, nextEpoch, versions.get(0), call);
  }

  private static void write(
      Stores stores, Group group, Side side, Role role, long epoch, Version expected, Call call) {
    List<Mutation> puts = new ArrayList<>();
    for (int copy = 0; copy < group.gateCopies(); copy++) {
      puts.add(put(group.gate(copy), role, epoch).expecting(copy == 0 ? expected : null));
    }
    stores.commit(side, puts, Catalog.EMPTY, call);
  }

  private static Mutation put(Key copy, Role role, long epoch) {
    return Catalog.EMPTY.put(
        Records.builder(copy)
            .setUnindexed("role", role.name())
            .setUnindexed("epoch", epoch)
            .build());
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

  /** Reads one copy, to tell whether the gate is still as read. */
  boolean stillHolds(Stores stores, Call call) {
    Mutation check = check(stores);
    return check.allows(Records.version(stores.get(side, check.key(), call)));
  }
}
