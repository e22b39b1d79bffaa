package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has both sides refuse the processes that lack the adapter. The catalog is mirrored, so both get
 * the same features, and each feature holds only where the gate has certain roles. What a side
 * refuses thus changes with its gate, and no later step needs to write the catalog.
 */
record MoveFeatures(Stores stores, Supplier<Call> calls) {
  static final String NAME = "move";

  /**
   * Gives the catalog the features of the plan's groups, on both sides, and returns once no process
   * can still be writing without knowing of them or of the plan.
   *
   * @param home the source at a start, when the catalog is not yet synced; later, the adapter
   */
  void require(Plan plan, Backend home) {
    SystemRecords records = new SystemRecords(home, stores.environment()::backOff);
    Catalog catalog =
        Catalog.fromEntity(
            requireNonNull(
                records.update(
                    SystemKeys.CATALOG,
                    stored -> Catalog.changeFeatures(stored, known -> requiring(known, plan)),
                    calls.get())));
    for (Side side : Side.values()) {
      // An older catalog is a mirror's, and the primary's would replace it sooner or later.
      stores.update(
          side,
          SystemKeys.CATALOG,
          own ->
              own == null || Catalog.fromEntity(own).revision() < catalog.revision()
                  ? catalog.toEntity()
                  : Catalog.changeFeatures(own, known -> requiring(known, plan)),
          calls.get());
    }
    // With no catalog but for these features, no process holds a lease, and the times are zero.
    Duration leases = catalog.lease().plus(catalog.commitTimeout());
    stores.environment().sleep(leases.plus(leases.dividedBy(50)));
  }

  /** Takes the features of a group that has ended out of a catalog that is not mirrored. */
  void drop(Side side, Group group) {
    stores.update(
        side,
        SystemKeys.CATALOG,
        stored ->
            Catalog.changeFeatures(stored, known -> without(known, each -> isOf(group, each))),
        calls.get());
  }

  private static boolean isOf(Group group, Feature feature) {
    return feature.name().equals(NAME) && feature.id().startsWith(group.id());
  }

  private static Catalog without(Catalog catalog, Predicate<Feature> unwanted) {
    Catalog left = catalog;
    for (Feature feature : catalog.features()) {
      if (feature.name().equals(NAME) && unwanted.test(feature)) {
        left = left.withoutFeature(NAME, feature.id());
      }
    }
    return left;
  }

  /** Takes the features of earlier moves out of a store's catalog, before it is moved again. */
  static @Nullable Entity withoutEarlier(@Nullable Entity stored) {
    return Catalog.changeFeatures(stored, known -> without(known, any -> true));
  }

  private Catalog requiring(Catalog catalog, Plan plan) {
    Catalog with = catalog;
    for (Group group : plan.groups()) {
      if (catalog.features().stream().noneMatch(each -> isOf(group, each))) {
        for (Feature feature : of(group, plan)) {
          with = with.withFeature(feature);
        }
      }
    }
    return with;
  }

  private List<Feature> of(Group group, Plan plan) {
    Urls urls = stores.urls();
    String subject = "Group " + group.name();
    String useAdapter = "Open the store through the adapter, as " + urls.adapter();
    return List.of(
        feature(group, plan, false, subject + " is being moved. " + useAdapter, Role.PRIMARY),
        feature(
            group,
            plan,
            true,
            subject + " is being moved, and this side is not its primary. " + useAdapter,
            Role.MIRROR,
            Role.FROZEN),
        feature(
            group,
            plan,
            true,
            subject
                + " has moved, and what is left here is stale. Open "
                + urls.target()
                + " instead, or the adapter, "
                + urls.adapter(),
            Role.RETIRED));
  }

  private static Feature feature(
      Group group, Plan plan, boolean reads, String wayOut, Role... roles) {
    // The last group takes all but what the earlier ones named.
    Set<String> kinds = new HashSet<>();
    for (Group each : group.members().isAll() ? plan.groups() : List.of(group)) {
      kinds.addAll(each.members().kinds());
      each.members().systemKinds().forEach(kind -> kinds.add(SystemKeys.NAMESPACE + "/" + kind));
    }
    return new Feature(
        NAME,
        group.id() + " " + roles[0],
        kinds,
        group.members().isAll(),
        reads,
        wayOut,
        Entity.embedded().build(),
        new Feature.Condition(
            group.gate(0),
            Gate.ROLE,
            Arrays.stream(roles).map(Role::name).collect(Collectors.toSet())));
  }
}
