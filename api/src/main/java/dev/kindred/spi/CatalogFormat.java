package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The catalog as an entity. Format 2 has the fields of format 1, and says that every writer keeps
 * the others too; the first release refuses it. Fields that this release does not know are written
 * back as they were read.
 */
final class CatalogFormat {
  private static final long FORMAT = 2;

  private CatalogFormat() {}

  /**
   * Whether the stored catalog, null if there is none, is the one that the parts were read from.
   */
  static boolean isOf(Catalog.Parts parts, @Nullable Entity stored) {
    return stored == null
        ? parts.revision == 0
        : parts.revision == stored.getLong("revision") && parts.nonce.equals(nonce(stored));
  }

  private static String nonce(Entity stored) {
    return stored.get("nonce") instanceof String nonce ? nonce : "";
  }

  static Entity write(Catalog.Parts parts) {
    Map<String, Entity> indexes = new HashMap<>();
    embedded(parts.stored, "indexes")
        .forEach(stored -> indexes.put(readEntry(stored).index().id(), stored));
    Map<List<String>, Entity> features = new HashMap<>();
    embedded(parts.stored, "features")
        .forEach(
            stored ->
                features.put(List.of(stored.getString("name"), stored.getString("id")), stored));
    return parts.stored.toBuilder()
        .setUnindexed("format", parts.era == Catalog.Era.RELEASED ? 1 : FORMAT)
        .setUnindexed("upgrading", parts.era == Catalog.Era.UPGRADING)
        .setUnindexed("wasReleased", parts.wasReleased)
        .setUnindexed("revision", parts.revision)
        .setUnindexed("nonce", parts.nonce)
        .setUnindexed("leaseMillis", parts.lease.toMillis())
        .setUnindexed("commitMillis", parts.commitTimeout.toMillis())
        .setUnindexed(
            "indexes",
            parts.entries.stream()
                .map(entry -> write(entry, over(indexes.get(entry.index().id()))))
                .toList())
        .setUnindexed("guarded", named(parts.guarded))
        .setUnindexed("shared", new TreeSet<>(parts.shared))
        .setUnindexed(
            "features",
            parts.features.stream()
                .map(
                    feature ->
                        write(feature, over(features.get(List.of(feature.name(), feature.id())))))
                .toList())
        .build();
  }

  private static List<Entity> embedded(Entity stored, String name) {
    return stored.has(name) ? stored.getList(name, Entity.class) : List.of();
  }

  private static Entity.Builder over(@Nullable Entity stored) {
    return stored == null ? Entity.embedded() : stored.toBuilder();
  }

  private static Entity write(Catalog.Feature feature, Entity.Builder fields) {
    Catalog.Feature.Condition where = feature.where();
    if (where != null) {
      fields.set(
          "where",
          Entity.embedded()
              .set("record", where.record().toString())
              .set("property", where.property())
              .set("values", new TreeSet<>(where.values()))
              .build());
    }
    return fields
        .set("name", feature.name())
        .set("id", feature.id())
        .set("kinds", new TreeSet<>(feature.kinds()))
        .set("allBut", feature.allBut())
        .set("reads", feature.reads())
        .set("wayOut", feature.wayOut())
        .set("settings", feature.settings())
        .build();
  }

  private static Entity write(Catalog.Entry entry, Entity.Builder fields) {
    Index index = entry.index();
    if (index.isCarrying()) {
      fields.set("carried", index.carried());
    }
    return fields
        .set("kind", index.kind())
        .set("ancestor", index.hasAncestor())
        .set("equalTo", index.equalities())
        .set(
            "sorts",
            index.sorts().stream()
                .map(sort -> (sort.descending() ? "-" : "+") + sort.property())
                .toList())
        .set("types", named(index.types()))
        .set("shards", index.shardCount())
        .set("eventual", index.isEventual())
        .set("reversible", index.isReversible())
        .set("unique", index.isUnique())
        .set("state", entry.state().name())
        .set("slot", entry.slot())
        .build();
  }

  private static Entity named(Map<String, ? extends Enum<?>> constants) {
    Entity.Builder named = Entity.embedded();
    constants.forEach((name, constant) -> named.set(name, constant.name()));
    return named.build();
  }

  static Catalog.Parts read(Entity stored) {
    long format = stored.getLong("format");
    if (format > FORMAT) {
      throw new StoreException(
          "The store's catalog has format " + format + ", which needs a newer Kindred");
    }
    Entity kinds = stored.getEntity("guarded");
    Map<String, Catalog.State> guarded = new HashMap<>();
    kinds.names().forEach(kind -> guarded.put(kind, Catalog.State.valueOf(kinds.getString(kind))));
    Catalog.Parts parts = new Catalog.Parts();
    parts.stored = stored;
    parts.era =
        format == 1
            ? Catalog.Era.RELEASED
            : stored.getBoolean("upgrading") ? Catalog.Era.UPGRADING : Catalog.Era.CURRENT;
    parts.wasReleased =
        parts.era != Catalog.Era.CURRENT || Boolean.TRUE.equals(stored.get("wasReleased"));
    parts.revision = stored.getLong("revision");
    parts.nonce = nonce(stored);
    parts.lease = Duration.ofMillis(stored.getLong("leaseMillis"));
    parts.commitTimeout = Duration.ofMillis(stored.getLong("commitMillis"));
    parts.entries = embedded(stored, "indexes").stream().map(CatalogFormat::readEntry).toList();
    parts.guarded = Map.copyOf(guarded);
    parts.shared = Set.copyOf(stored.getList("shared", String.class));
    parts.features = embedded(stored, "features").stream().map(CatalogFormat::readFeature).toList();
    return parts;
  }

  private static Catalog.Feature readFeature(Entity stored) {
    return new Catalog.Feature(
        stored.getString("name"),
        stored.getString("id"),
        Set.copyOf(stored.getList("kinds", String.class)),
        stored.getBoolean("allBut"),
        stored.getBoolean("reads"),
        stored.getString("wayOut"),
        stored.getEntity("settings"),
        stored.get("where") instanceof Entity where
            ? new Catalog.Feature.Condition(
                Key.parse(where.getString("record")),
                where.getString("property"),
                Set.copyOf(where.getList("values", String.class)))
            : null);
  }

  private static Catalog.Entry readEntry(Entity stored) {
    Index index =
        Index.on(stored.getString("kind"))
            .equalTo(stored.getList("equalTo", String.class).toArray(String[]::new))
            .shards((int) stored.getLong("shards"));
    for (String sort : stored.getList("sorts", String.class)) {
      index = sort.startsWith("-") ? index.desc(sort.substring(1)) : index.asc(sort.substring(1));
    }
    Entity types = stored.getEntity("types");
    for (String property : types.names()) {
      index = index.typed(property, ValueType.valueOf(types.getString(property)));
    }
    index = stored.getBoolean("ancestor") ? index.ancestor() : index;
    index = stored.getBoolean("eventual") ? index.eventual() : index;
    index = Objects.equals(stored.get("unique"), true) ? index.unique() : index;
    index =
        stored.has("carried")
            ? index.carrying(stored.getList("carried", String.class).toArray(String[]::new))
            : index;
    index = stored.getBoolean("reversible") ? index.reversible() : index;
    return new Catalog.Entry(
        index, Catalog.State.valueOf(stored.getString("state")), (int) stored.getLong("slot"));
  }
}
