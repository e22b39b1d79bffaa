package dev.kindred.migration;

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
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has both sides refuse the processes that lack the adapter. The catalog is mirrored, so both get
 * the same features, and each feature holds only where the gate has certain roles. What a side
 * refuses thus changes with its gate, and no later step needs to write the catalog.
 */
record MoveFeatures(Stores stores, Supplier<Call> calls) {
  static final String NAME = "move";

  private static final String HANDED_OVER = " HANDED_OVER";

  /**
   * Gives the catalog the features of the plan's groups, on both sides, and returns once no process
   * can still be writing without knowing of them or of the plan.
   *
   * @param home the source at a start, when the catalog is not yet synced; later, the adapter
   */
  void require(Plan plan, Backend home) {
    Catalog known = Catalogs.read(stores, Side.SOURCE, calls.get());
    GroupSchema handed = anyHandedOver(known) && !coverAll(known) ? handedOver(plan, known) : null;
    if (handed != null) {
      // The last group's features end the changes on the target, before the source takes them over.
      change(stores.target(), own -> Catalog.changeFeatures(own, each -> requiring(each, plan)));
    }
    Catalog catalog =
        change(
            home,
            stored ->
                Catalog.changeFeatures(
                    handed == null
                        ? stored
                        : TwoCatalogs.following(stores, stored, handed, calls.get()),
                    each -> requiring(each, plan)));
    for (Side side : Side.values()) {
      change(
          stores.on(side),
          own ->
              Catalog.changeFeatures(
                  side == Side.TARGET && anyHandedOver(catalog)
                      ? copy(catalog, own, plan, group -> !isHandedOver(group, catalog))
                      : newer(catalog, own),
                  each -> requiring(each, plan)));
    }
    // Those that the first release finished.
    plan.groups().stream()
        .filter(group -> group.finished() && !group.members().isAll())
        .filter(group -> !isHandedOver(group, catalog))
        .forEach(group -> change(adapter(), stored -> handingOver(stored, group)));
    settle(catalog);
  }

  /**
   * Makes the target's catalog decide what is declared of a named group: see {@link TwoCatalogs}.
   * It returns once every process knows.
   *
   * @param free whether processes without the adapter may already be using the target
   */
  void handOver(Plan plan, Group group, boolean free) {
    Catalog catalog =
        change(
            adapter(),
            stored -> {
              if (plan.rest() == null) {
                change(stores.target(), own -> beforeHandOver(own, plan, group, free));
              }
              // The first release's processes would be shut out, so it waits for the upgrade.
              return Catalogs.parse(stored).era() == Catalog.Era.RELEASED
                  ? stored
                  : handingOver(stored, group);
            });
    if (isHandedOver(group, catalog)) {
      settle(catalog);
    }
  }

  /** The source is read after the target, so a coordinator that stalls here undoes no change. */
  private @Nullable Entity beforeHandOver(
      @Nullable Entity target, Plan plan, Group group, boolean free) {
    Catalog source = Catalogs.read(stores, Side.SOURCE, calls.get());
    if (isHandedOver(group, source)) {
      return target;
    } else if (free) {
      return newer(source, target);
    }
    return anyHandedOver(source) || plan.groups().stream().anyMatch(Group::finished)
        ? copy(source, target, plan, each -> Plan.isSame(group, each))
        : source.toEntity();
  }

  private static Entity copy(Catalog from, @Nullable Entity into, Plan plan, Predicate<Group> of) {
    return new GroupSchema(plan, of).copy(from, Catalogs.parse(into)).toEntity();
  }

  /** An older catalog is a mirror's, and the primary's would replace it sooner or later. */
  private static Entity newer(Catalog catalog, @Nullable Entity own) {
    return own == null || Catalog.fromEntity(own).revision() < catalog.revision()
        ? catalog.toEntity()
        : own;
  }

  /** The feature that records a hand-over covers no kind, and so refuses nobody. */
  private static @Nullable Entity handingOver(@Nullable Entity stored, Group group) {
    Feature handedOver =
        new Feature(
            NAME, group.id() + HANDED_OVER, Set.of(), false, false, "", Entity.embedded().build());
    return Catalog.changeFeatures(stored, known -> known.withFeature(handedOver));
  }

  /** The declarations that the source's catalog says were handed over. */
  static GroupSchema handedOver(Plan plan, Catalog catalog) {
    return new GroupSchema(plan, group -> isHandedOver(group, catalog));
  }

  static boolean any(Catalog catalog) {
    return has(catalog, feature -> true);
  }

  static boolean anyHandedOver(Catalog catalog) {
    return has(catalog, feature -> feature.id().endsWith(HANDED_OVER));
  }

  static boolean isHandedOver(Group group, Catalog catalog) {
    return has(catalog, feature -> feature.id().equals(group.id() + HANDED_OVER));
  }

  /** Whether the catalog has the features of the last group, and so is mirrored. */
  static boolean coverAll(Catalog catalog) {
    return has(catalog, Feature::allBut);
  }

  private static boolean has(Catalog catalog, Predicate<Feature> test) {
    return catalog.features().stream()
        .anyMatch(each -> each.name().equals(NAME) && test.test(each));
  }

  /** It has no thread, and is not closed, as that would close the stores. */
  private Backend adapter() {
    return new MigratingBackend(stores, false);
  }

  private Catalog change(Backend home, UnaryOperator<@Nullable Entity> change) {
    return Catalogs.parse(
        new SystemRecords(home, stores.environment()::backOff)
            .update(SystemKeys.CATALOG, change, calls.get()));
  }

  private void settle(Catalog catalog) {
    // With no catalog but for these features, no process holds a lease, and the times are zero.
    Duration leases = catalog.lease().plus(catalog.commitTimeout());
    stores.environment().sleep(leases.plus(leases.dividedBy(50)));
  }

  /** Takes the features of a group that has ended out of a catalog that is not mirrored. */
  void drop(Side side, Group group) {
    change(
        stores.on(side),
        stored ->
            Catalog.changeFeatures(stored, known -> without(known, each -> isOf(group, each))));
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
