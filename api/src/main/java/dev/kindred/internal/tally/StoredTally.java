package dev.kindred.internal.tally;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Rules;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.TallyRule;
import dev.kindred.spi.support.Text;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tally as the catalog holds it, and the keys of its records.
 *
 * <p>A group has up to {@link #SHARDS} records of {@link Totals}, and an entity's key says in which
 * it is counted. So each record is exact by itself, and is deleted with its last entity. While the
 * tally is being built, each counted entity also has a marker, which says what it added and where.
 *
 * @param generation starts the name of each record. It is new each time that the tally is added, so
 *     nothing that is left of an earlier one counts.
 */
public record StoredTally(TallyRule rule, String generation, Step step) {
  public static final int SHARDS = 16;

  /**
   * The life of a tally. The names are stored. Any two neighbours can be in use at once, so the
   * catalog moves on only when no process can hold the step before the present one.
   */
  public enum Step {
    /** Writers take what an entity has added from its marker, and keep that up. */
    BUILDING,
    /**
     * All entities are counted, so writers ask no marker. They still keep them up, or one who is a
     * step behind would count a new entity twice.
     */
    COUNTED,
    /** Writers leave the markers alone, and no query reads the tally. */
    KEPT,
    READY,
    /** Neither written nor read; its records are being removed. */
    DROPPING
  }

  /** What one entity adds, and to which record. */
  public record Share(Key record, Totals totals) {
    /** What a marker says; null if there is none. */
    public static @Nullable Share in(@Nullable Versioned<Entity> marker) {
      return marker == null ? null : new Share(marker.value().getKey("record"), Totals.in(marker));
    }

    public Entity toMarker(Key marker, Key counted) {
      return totals
          .toRecord(marker)
          .setUnindexed("record", record)
          .setUnindexed("key", counted)
          .build();
    }
  }

  /** A tally that has no records yet. */
  public static StoredTally fresh(TallyRule rule, Step step) {
    return new StoredTally(rule, UUID.randomUUID().toString().replace("-", "").substring(16), step);
  }

  /** All of a catalog's. */
  public static List<StoredTally> of(Catalog catalog) {
    return catalog.features().stream().filter(StoredTally::isTally).map(StoredTally::read).toList();
  }

  /** Those that the writes of a kind keep up. */
  public static List<StoredTally> keptFor(KindName kind, Catalog catalog) {
    List<StoredTally> kept = List.of();
    for (Catalog.Feature feature : catalog.features()) {
      if (isTally(feature)
          && feature.kinds().contains(kind.kind())
          && !kind.namespace().equals(SystemKeys.NAMESPACE)) {
        StoredTally tally = read(feature);
        kept =
            tally.step == Step.DROPPING
                ? kept
                : Stream.concat(kept.stream(), Stream.of(tally)).toList();
      }
    }
    return kept;
  }

  private static boolean isTally(Catalog.Feature feature) {
    return feature.name().equalsIgnoreCase(KindRule.Type.TALLY.name());
  }

  private static StoredTally read(Catalog.Feature feature) {
    Entity settings = feature.settings();
    return new StoredTally(
        TallyRule.parse(feature.kinds().iterator().next(), settings.getString("name")),
        settings.getString("generation"),
        Step.valueOf(settings.getString("step")));
  }

  /** The catalog with this in place of any tally of the same rule. */
  public Catalog into(Catalog catalog) {
    State state =
        switch (step) {
          case BUILDING, COUNTED, KEPT -> State.BUILDING;
          case READY -> State.READY;
          case DROPPING -> State.DROPPING;
        };
    return Rules.with(
        catalog,
        rule.toRule(),
        state,
        Entity.embedded().set("generation", generation).set("step", step.name()));
  }

  /** Whether the catalog holds this tally, at this step. */
  public boolean isIn(Catalog catalog) {
    return of(catalog).contains(this);
  }

  public StoredTally at(Step other) {
    return new StoredTally(rule, generation, other);
  }

  public static int shardOf(Key key) {
    return HexFormat.fromHexDigit(digest(key).charAt(0));
  }

  /** What an entity adds; null if it is null, or is not counted. */
  public @Nullable Share shareOf(@Nullable Entity entity) {
    List<@Nullable Object> group = entity == null ? null : rule.groupOf(entity);
    return entity == null || group == null
        ? null
        : new Share(
            record(entity.key().namespace(), group, shardOf(entity.key())),
            Totals.of(entity, rule.sums()));
  }

  /** The key of one of a group's records. Its name gives none of the values away. */
  public Key record(String namespace, List<@Nullable Object> group, int shard) {
    OrderedBytes bytes = new OrderedBytes().write(namespace, false).write((long) shard, false);
    group.forEach(value -> bytes.write(value, false));
    return named(rule.totalsKind(), "." + Text.digest(bytes.toByteArray()));
  }

  public Key markerOf(Key counted) {
    return named(rule.markerKind(), "." + digest(counted));
  }

  /** The key of the entity that a marker is for. */
  public static Key counted(Entity marker) {
    return SystemRecords.readable(marker, 1).getKey("key");
  }

  /** The keys of all its records of a kind. */
  public KeyRange range(KindName kind) {
    return KeyRange.of(kind).startingAt(named(kind, ".")).before(named(kind, "/"));
  }

  private Key named(KindName kind, String suffix) {
    return SystemKeys.of(kind.kind(), generation + suffix);
  }

  private static String digest(Key key) {
    return Text.digest(key.toString());
  }
}
