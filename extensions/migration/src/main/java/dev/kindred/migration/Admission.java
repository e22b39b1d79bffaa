package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Range;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.ShardRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The steps that let a group into the plan. */
final class Admission {
  private final Coordinator coordinator;
  private final Stores stores;

  Admission(Coordinator coordinator) {
    this.coordinator = coordinator;
    this.stores = coordinator.stores();
  }

  Preflight preflight(KindGroup members) {
    Plan plan = coordinator.plan();
    Catalog catalog = coordinator.catalogs().current(coordinator.call());
    coordinator.prepare(Side.TARGET, catalog);
    Group group = started(plan, members);
    List<String> problems = new ArrayList<>();
    if (group == null) {
      group = newGroup(members);
      problems.addAll(overlaps(plan, members));
      problems.addAll(targetProblems(plan, group));
      plan = plan.with(group);
    }
    problems.addAll(coordinator.obstacles(Side.TARGET, plan, group, catalog));
    Tally tally = new Tally(catalog, stores.target().traits());
    problems.forEach(tally::problem);
    new Move(coordinator, plan, group).readAll("preflight", Side.SOURCE, tally::add);
    return new Preflight(
        tally.entities,
        tally.bytes,
        tally.entries,
        tally.problemCount,
        List.copyOf(tally.problems));
  }

  /** The size of what has been read, and what of it cannot be written. */
  private static final class Tally {
    final Catalog catalog;
    final Traits target;
    final List<String> problems = new ArrayList<>();
    long entities;
    long bytes;
    long entries;
    long problemCount;

    Tally(Catalog catalog, Traits target) {
      this.target = target;
      this.catalog = catalog;
    }

    synchronized void add(List<Entity> page) {
      for (Entity entity : page) {
        entities++;
        try {
          Mutation put = catalog.put(entity);
          target.checkOwnLimits(put, catalog);
          bytes += put.bytes();
          entries += put.entries().size();
        } catch (InvalidInputException e) {
          problem(requireNonNull(e.getMessage()));
        }
      }
    }

    void problem(String problem) {
      if (problemCount++ < Progress.EXAMPLES) {
        problems.add(problem);
      }
    }
  }

  void start(KindGroup members, int commitsPerSecond) {
    Plan plan = coordinator.plan();
    if (started(plan, members) == null) {
      publish(plan, newGroup(members), commitsPerSecond);
    }
    Move move = coordinator.move(members.name());
    move.mirroredGates("start");
    if (move.progress().is(Progress.Flag.STARTED)) {
      return;
    }
    coordinator.copyPlan();
    // What is left of moves in the other direction would misroute this one.
    for (Side side : Side.values()) {
      stores.update(
          side,
          side == Side.SOURCE ? Plan.INCOMING : Plan.OUTGOING,
          finished -> null,
          coordinator.call());
    }
    coordinator.features().require(move.plan(), stores.source());
    move.update(progress -> progress.with(Progress.Flag.STARTED));
  }

  /** The gates come first, so that whoever finds the group in the plan finds them too. */
  private void publish(Plan plan, Group group, int commitsPerSecond) {
    refuseAny(group, overlaps(plan, group.members()));
    Catalog catalog = coordinator.catalogs().current(coordinator.call());
    coordinator.prepare(Side.TARGET, catalog);
    refuseAny(group, targetProblems(plan, group));
    try {
      stores.declareShards(ShardRules.in(catalog), coordinator.call());
    } catch (InvalidInputException e) {
      throw group.refuse("start", "the target refuses the schema. " + e.getMessage());
    }
    Gate.create(stores, group, Side.TARGET, Role.MIRROR, coordinator.call());
    if (stores.get(Side.SOURCE, group.gate(0), coordinator.call()) != null) {
      throw group.refuse("start", "the source and the target are the same store");
    }
    Gate.create(stores, group, Side.SOURCE, Role.PRIMARY, coordinator.call());
    new WarmUp(coordinator, group).upTo(commitsPerSecond);
    if (plan.groups().isEmpty()) {
      // The features of an earlier move would meet their old gates if the data moved back.
      Entity original = whileUnplanned(Side.SOURCE, MoveFeatures::withoutEarlier);
      // A catalog that the empty target was given beforehand has another history.
      whileUnplanned(Side.TARGET, own -> original);
    }
    coordinator.updatePlan(
        current -> {
          if (started(current, group.members()) != null) {
            return current;
          }
          refuseAny(group, overlaps(current, group.members()));
          return current.with(group);
        });
  }

  /** Changes a side's catalog, unless another coordinator has begun the move meanwhile. */
  private @Nullable Entity whileUnplanned(Side side, UnaryOperator<@Nullable Entity> change) {
    return stores.update(
        side,
        SystemKeys.CATALOG,
        own -> coordinator.plan().groups().isEmpty() ? change.apply(own) : own,
        coordinator.call());
  }

  private static void refuseAny(Group group, List<String> problems) {
    if (!problems.isEmpty()) {
      throw group.refuse("start", String.join("; ", problems));
    }
  }

  private Group newGroup(KindGroup members) {
    Environment environment = stores.environment();
    MigrationOptions options = coordinator.options();
    return new Group(
        environment.newId(),
        members,
        environment.gateCopies(),
        options.readLease(),
        options.freezeLimit(),
        false);
  }

  private static @Nullable Group started(Plan plan, KindGroup members) {
    Group group = plan.named(members.name());
    return group != null && group.members().equals(members) ? group : null;
  }

  private static List<String> overlaps(Plan plan, KindGroup members) {
    return plan.groups().stream()
        .map(Group::members)
        .filter(
            other ->
                other.isAll()
                    || other.name().equals(members.name())
                    || !Collections.disjoint(other.kinds(), members.kinds())
                    || !Collections.disjoint(other.systemKinds(), members.systemKinds()))
        .map(
            other ->
                "group " + other + " has started, and has taken this name or some of these kinds")
        .toList();
  }

  private List<String> targetProblems(Plan plan, Group group) {
    boolean first = plan.groups().isEmpty();
    if (!first) {
      Gate.read(stores, plan.groups().get(0), Side.TARGET, coordinator.call());
    }
    for (Key key : first ? List.of(Plan.INCOMING, Plan.OUTGOING) : List.<Key>of()) {
      if (!Plan.read(Records.value(stores.get(Side.TARGET, key, coordinator.call())))
          .isFinished()) {
        return List.of("the target takes part in another move, which is not finished");
      }
    }
    // The first group needs the whole target, whose catalog the move replaces.
    Plan next = plan.with(group);
    Set<String> occupied = new TreeSet<>();
    for (KindName kind : stores.kinds(Side.TARGET, coordinator.call())) {
      boolean system = kind.namespace().equals(SystemKeys.NAMESPACE);
      boolean exempt =
          kind.equals(KindName.of(SystemKeys.CATALOG)) || (!first && kind.equals(Plan.RECEIPTS));
      if (!exempt
          && ((first && !system) || next.mayHold(group, kind))
          && !isEmpty(Side.TARGET, kind)) {
        occupied.add(kind.kind());
      }
    }
    return occupied.isEmpty()
        ? List.of()
        : List.of("the target must be empty, but holds entities of " + occupied);
  }

  /** Whether the source holds no entity of the application's that would move with the group. */
  boolean hasNothingToMove(KindGroup members) {
    return stores.kinds(Side.SOURCE, coordinator.call()).stream()
        .filter(kind -> !kind.namespace().equals(SystemKeys.NAMESPACE))
        .filter(kind -> members.isAll() || members.kinds().contains(kind.kind()))
        .allMatch(kind -> isEmpty(Side.SOURCE, kind));
  }

  private boolean isEmpty(Side side, KindName kind) {
    byte[] after = null;
    do {
      ScanResult page =
          stores.scan(side, Range.ofKeys(kind).scan().batch(after, 1), coordinator.call());
      if (!page.rows().isEmpty()) {
        return false;
      }
      after = page.resumeAfter();
    } while (after != null);
    return true;
  }
}
