package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The groups of a move, in the order in which they started. What none of them holds stays put. */
record Plan(List<Group> groups) {
  /** The plan, on the source. */
  static final Key OUTGOING = Records.key("Plan", "outgoing");

  /** Its copy on the target, which also shows that store to be a target. */
  static final Key INCOMING = Records.key("Plan", "incoming");

  static final KindName RECEIPTS = new KindName(SystemKeys.NAMESPACE, SystemKeys.RECEIPT);

  static Plan read(@Nullable Entity stored) {
    return new Plan(
        stored == null
            ? List.of()
            : Records.checked(stored).getList("groups", Entity.class).stream()
                .map(Group::read)
                .toList());
  }

  /** Reads the plan from the source, which must not be the target of a move still under way. */
  static Plan load(Stores stores, Call call) {
    Map<Key, Versioned<Entity>> found =
        stores.lookup(Side.SOURCE, List.of(OUTGOING, INCOMING), call);
    if (!read(Records.value(found.get(INCOMING))).isFinished()) {
      throw new MigrationException(
          "The store given as the source is the target of an unfinished move. Check that source and target are not swapped; they keep their places after a cutover.");
    }
    return read(Records.value(found.get(OUTGOING)));
  }

  Entity toEntity(Key key) {
    return Records.builder(key)
        .setUnindexed("groups", groups.stream().map(Group::toEntity).toList())
        .build();
  }

  Plan with(Group group) {
    return new Plan(Stream.concat(groups.stream(), Stream.of(group)).toList());
  }

  boolean isFinished() {
    return groups.stream().allMatch(Group::finished);
  }

  @Nullable Group named(String name) {
    return first(members -> members.name().equals(name));
  }

  /** The group that takes whatever the others do not. */
  @Nullable Group rest() {
    return first(KindGroup::isAll);
  }

  @Nullable Group groupOfUserKind(String kind) {
    return first(members -> members.isAll() || members.kinds().contains(kind));
  }

  /** The group of a kind. Receipts belong to groups one by one; this gives that of an empty one. */
  @Nullable Group groupOf(KindName kind) {
    if (!kind.namespace().equals(SystemKeys.NAMESPACE)) {
      return groupOfUserKind(kind.kind());
    } else if (Records.isOwn(kind)) {
      return null;
    }
    Optional<String> owner = SystemKeys.ownerKind(SystemKeys.of(kind.kind(), "any"));
    return owner.isPresent()
        ? groupOfUserKind(owner.get())
        : first(members -> members.isAll() || members.systemKinds().contains(kind.kind()));
  }

  /**
   * The group of an entity. A receipt goes with the earliest group that its transaction touched.
   */
  @Nullable Group groupOf(Entity entity) {
    KindName kind = KindName.of(entity.key());
    if (!kind.equals(RECEIPTS)) {
      return groupOf(kind);
    }
    return first(
        members ->
            members.isAll()
                || lists(entity, "kinds", members.kinds())
                || lists(entity, "systemKinds", members.systemKinds()));
  }

  boolean holds(Group group, Entity entity) {
    return isSame(group, groupOf(entity));
  }

  /** Whether the steps of the group copy, compare and delete entities of the kind. */
  boolean mayHold(Group group, KindName kind) {
    return kind.equals(RECEIPTS) || (!Records.mayDiffer(kind) && isSame(group, groupOf(kind)));
  }

  static boolean isSame(Group group, @Nullable Group other) {
    return other != null && other.id().equals(group.id());
  }

  private static boolean lists(Entity receipt, String property, Set<String> kinds) {
    return receipt.has(property)
        && !Collections.disjoint(kinds, receipt.getList(property, String.class));
  }

  private @Nullable Group first(Predicate<KindGroup> test) {
    for (Group group : groups) {
      if (test.test(group.members())) {
        return group;
      }
    }
    return null;
  }
}
