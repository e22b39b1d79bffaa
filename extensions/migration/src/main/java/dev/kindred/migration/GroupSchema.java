package dev.kindred.migration;

import dev.kindred.Index;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares and copies what catalogs say of the kinds of some groups. */
record GroupSchema(Plan plan, Predicate<Group> groups) {
  boolean agree(Catalog one, Catalog other) {
    return of(one).equals(of(other));
  }

  /** The second catalog, as it is to be stored next, saying what the first does of these kinds. */
  Catalog copy(Catalog from, Catalog into) {
    Map<String, Catalog.State> guarded = new HashMap<>(into.guarded());
    guarded.keySet().removeIf(this::covers);
    guarded(from).forEach(each -> guarded.put(each.getKey(), each.getValue()));
    Set<String> shared = new HashSet<>(into.shared());
    shared.removeIf(this::covers);
    from.shared().stream().filter(this::covers).forEach(shared::add);
    List<Catalog.Entry> entries =
        Stream.concat(
                into.entries().stream().filter(entry -> !covers(entry.index())), entries(from))
            .toList();
    Catalog copy = into.withEntries(entries).withGuarded(guarded).withShared(shared);
    for (Feature feature : features(into).toList()) {
      copy = copy.withoutFeature(feature.name(), feature.id());
    }
    for (Feature feature : features(from).toList()) {
      copy = copy.withFeature(feature);
    }
    // A store without a catalog keeps the revision 0, so that its first user still creates one.
    return into.revision() == 0 ? copy : copy.next();
  }

  private Set<Object> of(Catalog catalog) {
    Set<Object> all = new HashSet<>();
    entries(catalog).forEach(all::add);
    guarded(catalog).forEach(all::add);
    catalog.shared().stream().filter(this::covers).forEach(all::add);
    features(catalog).forEach(all::add);
    return all;
  }

  private Stream<Catalog.Entry> entries(Catalog catalog) {
    return catalog.entries().stream().filter(entry -> covers(entry.index()));
  }

  private Stream<Map.Entry<String, Catalog.State>> guarded(Catalog catalog) {
    return catalog.guarded().entrySet().stream().filter(each -> covers(each.getKey()));
  }

  /** Rules and caches. Each side has the features of the move itself from the start. */
  private Stream<Feature> features(Catalog catalog) {
    return catalog.features().stream()
        .filter(feature -> !feature.name().equals(MoveFeatures.NAME) && !feature.allBut())
        .filter(feature -> feature.kinds().stream().anyMatch(this::covers));
  }

  private boolean covers(Index index) {
    return covers(
        new KindName(SystemKeys.isOwnIndex(index) ? SystemKeys.NAMESPACE : "", index.kind()));
  }

  private boolean covers(String kind) {
    return covers(new KindName("", kind));
  }

  private boolean covers(KindName kind) {
    Group group = plan.groupOf(kind);
    return group != null && groups.test(group);
  }
}
