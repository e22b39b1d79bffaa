package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.ValueType;
import dev.kindred.Versioned;
import dev.kindred.spi.support.Copyable;
import dev.kindred.spi.support.TallyRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The indexes, guarded groups, shared kinds and features of a store, with their states. It is
 * stored under {@link SystemKeys#CATALOG}, so a process with an older schema still maintains all of
 * it. Immutable.
 */
public final class Catalog {
  /** Nothing declared: what the library's unindexed records can be written under. */
  public static final Catalog EMPTY = new Catalog(new Parts());

  /** Which processes may use the store. */
  public enum Era {
    /**
     * Format 1. Processes of the first release may write, and drop the fields that they do not
     * know.
     */
    RELEASED,
    /** Those processes are refused, but what they did not keep up may still be incomplete. */
    UPGRADING,
    /** A new store, or one that has been upgraded. */
    CURRENT
  }

  /**
   * Something that a process must honour, or else is refused. It says what it covers and what to
   * do, so that even a process that has never heard of it can refuse rightly.
   *
   * @param name what a process must honour: see {@link Traits#honours}
   * @param id tells apart the features of one name
   * @param kinds those that it covers, with the records that belong to them. A kind of the reserved
   *     namespace that belongs to none is written {@code _kindred/KIND}.
   * @param allBut whether it covers all other kinds instead. A store's local records are never
   *     covered, but for tallies.
   * @param reads whether reads are refused too, and not only writes
   * @param wayOut the sentences with which a process is refused
   * @param settings an embedded entity, for whoever honours it
   * @param where null if it holds in every store that has this catalog
   */
  public record Feature(
      String name,
      String id,
      Set<String> kinds,
      boolean allBut,
      boolean reads,
      String wayOut,
      Entity settings,
      @Nullable Condition where) {
    /**
     * Limits a feature to the stores in which a local record has one of some values. So the two
     * sides of a move, which share a catalog, refuse differently. A process relies on the record
     * for one lease of the catalog.
     */
    public record Condition(Key record, String property, Set<String> values) {
      public boolean isMetBy(@Nullable Entity stored) {
        return stored != null
            && stored.get(property) instanceof String value
            && values.contains(value);
      }
    }

    /** A feature that holds in every store that has this catalog. */
    public Feature(
        String name,
        String id,
        Set<String> kinds,
        boolean allBut,
        boolean reads,
        String wayOut,
        Entity settings) {
      this(name, id, kinds, allBut, reads, wayOut, settings, null);
    }

    public boolean covers(KindName kind) {
      if (!kind.namespace().equals(SystemKeys.NAMESPACE)) {
        return kinds.contains(kind.kind()) != allBut;
      }
      // A tally answers in place of its entities, so it is refused when they are.
      return (!SystemKeys.isStoreLocal(kind.kind()) || TallyRule.isKind(kind.kind()))
          && kinds.contains(
                  SystemKeys.ownerKind(kind).orElse(SystemKeys.NAMESPACE + "/" + kind.kind()))
              != allBut;
    }
  }

  /** The life of an index or a guarded group. The names are stored. */
  public enum State {
    /** Written, but not read. */
    BUILDING,
    /** Written and read. */
    READY,
    /** Neither written nor read; its entries are being removed. */
    DROPPING
  }

  /**
   * One index.
   *
   * @param slot for an eventual index, its lasting place among the four of its kind, from 0; else
   *     -1
   */
  public record Entry(Index index, State state, int slot) {}

  /** What a catalog is made of. */
  static final class Parts extends Copyable<Parts> {
    long revision;
    String nonce = "";
    Era era = Era.CURRENT;
    boolean wasReleased;
    Duration lease = Duration.ZERO;
    Duration commitTimeout = Duration.ZERO;
    List<Entry> entries = List.of();
    Map<String, State> guarded = Map.of();
    Set<String> shared = Set.of();
    List<Feature> features = List.of();
    boolean fenced;

    /** The entity that it was read from, whose unknown fields are written back. */
    Entity stored = Entity.builder(SystemKeys.CATALOG).build();
  }

  private final Parts parts;
  private final Map<String, Entry> byId = new HashMap<>();
  private final Map<String, KindIndexes> kinds = new HashMap<>();
  private final Map<String, List<Index>> ready = new HashMap<>();
  private final Map<String, List<Index>> unique = new HashMap<>();
  private final Map<String, Map<String, ValueType>> types = new HashMap<>();

  Catalog(Parts parts) {
    this.parts = parts;
    Map<String, List<Index>> written = new HashMap<>();
    for (Entry entry : parts.entries) {
      byId.put(entry.index.id(), entry);
      String name =
          nameOf(
              new KindName(
                  SystemKeys.isOwnIndex(entry.index) ? SystemKeys.NAMESPACE : "",
                  entry.index.kind()));
      if (entry.state != State.DROPPING) {
        written.computeIfAbsent(name, kind -> new ArrayList<>()).add(entry.index);
      }
      if (entry.state == State.READY) {
        ready.computeIfAbsent(name, kind -> new ArrayList<>()).add(entry.index);
      }
    }
    written.forEach(
        (kind, indexes) -> unique.put(kind, indexes.stream().filter(Index::isUnique).toList()));
    unique.values().removeIf(List::isEmpty);
    written.forEach(
        (kind, indexes) -> {
          Map<String, ValueType> declared = new HashMap<>();
          indexes.forEach(index -> declared.putAll(index.types()));
          types.put(kind, Map.copyOf(declared));
        });
    ready.replaceAll((kind, indexes) -> List.copyOf(indexes));
    written.forEach((kind, indexes) -> kinds.put(kind, new KindIndexes(indexes)));
  }

  private Catalog with(Consumer<Parts> change) {
    return new Catalog(parts.with(change));
  }

  /** Reads the stored form. The result is not {@link #fenced()}. */
  public static Catalog fromEntity(Entity stored) {
    return new Catalog(CatalogFormat.read(stored));
  }

  /** As {@link #fromEntity}, for what a lookup found; {@link #EMPTY} if it found nothing. */
  public static Catalog fromLookup(@Nullable Versioned<Entity> stored) {
    return stored == null ? EMPTY : fromEntity(stored.value());
  }

  /**
   * The stored catalog, null for none, after a change of its features. A store that has no catalog
   * keeps the revision 0, so that its first user still creates one.
   */
  public static @Nullable Entity changeFeatures(
      @Nullable Entity stored, UnaryOperator<Catalog> change) {
    Catalog before = stored == null ? EMPTY : fromEntity(stored);
    Catalog after = change.apply(before);
    if (after.features().equals(before.features())) {
      return stored;
    }
    return (before.revision() == 0 ? after : after.next()).toEntity();
  }

  /** The stored form. */
  public Entity toEntity() {
    return CatalogFormat.write(parts);
  }

  /** This catalog as it is to be stored next: with the next revision, and a new nonce. */
  public Catalog next() {
    return with(
        copy -> {
          copy.revision++;
          copy.nonce = UUID.randomUUID().toString();
        });
  }

  public Catalog withTimes(Duration lease, Duration commitTimeout) {
    return with(
        copy -> {
          copy.lease = lease;
          copy.commitTimeout = commitTimeout;
        });
  }

  public Catalog withEntries(List<Entry> entries) {
    return with(copy -> copy.entries = List.copyOf(entries));
  }

  public Catalog withGuarded(Map<String, State> guarded) {
    return with(copy -> copy.guarded = Map.copyOf(guarded));
  }

  public Catalog withShared(Set<String> shared) {
    return with(copy -> copy.shared = Set.copyOf(shared));
  }

  public Catalog withEra(Era era) {
    return with(
        copy -> {
          copy.era = era;
          copy.wasReleased |= era != Era.CURRENT;
        });
  }

  public Catalog withFence(boolean fenced) {
    return fenced == parts.fenced ? this : with(copy -> copy.fenced = fenced);
  }

  /**
   * Adds a feature, or replaces that of its name and id. It shuts out the processes of the first
   * release, which would ignore it.
   */
  public Catalog withFeature(Feature feature) {
    List<Feature> features = new ArrayList<>(withoutFeature(feature.name, feature.id).features());
    features.add(feature);
    features.sort(Comparator.comparing(Feature::name).thenComparing(Feature::id));
    return with(
        copy -> {
          copy.features = List.copyOf(features);
          copy.era = copy.era == Era.RELEASED ? Era.UPGRADING : copy.era;
        });
  }

  public Catalog withoutFeature(String name, String id) {
    return with(
        copy ->
            copy.features =
                copy.features.stream()
                    .filter(each -> !each.name.equals(name) || !each.id.equals(id))
                    .toList());
  }

  public List<Feature> features() {
    return parts.features;
  }

  public Era era() {
    return parts.era;
  }

  /** Whether the store began as one of the first release. An upgrade does not change that. */
  public boolean wasReleased() {
    return parts.wasReleased;
  }

  /**
   * Whether both come from one write of the catalog. A store restored from a copy can repeat a
   * revision, but not a nonce.
   */
  public boolean isSameAs(Catalog other) {
    return parts.revision == other.parts.revision && parts.nonce.equals(other.parts.nonce);
  }

  /**
   * Rises with every change; 0 if the store has no catalog yet. One that is stored with 0 only
   * holds the {@link #features} that the first catalog must have.
   */
  public long revision() {
    return parts.revision;
  }

  /** How long a process may use this without reading it again. */
  public Duration lease() {
    return parts.lease;
  }

  /** How long past the lease a commit planned under it may still run. */
  public Duration commitTimeout() {
    return parts.commitTimeout;
  }

  public List<Entry> entries() {
    return parts.entries;
  }

  /** The entry of the index with the same id. */
  public Optional<Entry> entry(Index index) {
    return Optional.ofNullable(byId.get(index.id()));
  }

  /** Whether the index with the same id is complete, so that queries may read it. */
  public boolean isReady(Index index) {
    Entry entry = byId.get(index.id());
    return entry != null && entry.state == State.READY;
  }

  /** The indexes that writes of a kind maintain. */
  public List<Index> indexes(KindName kind) {
    return kinds.getOrDefault(nameOf(kind), KindIndexes.NONE).indexes;
  }

  /** Those of a kind's {@link #indexes} that are unique. */
  public List<Index> uniqueIndexes(KindName kind) {
    return unique.getOrDefault(nameOf(kind), List.of());
  }

  /** The types that a kind's {@link #indexes} declare, by property. */
  public Map<String, ValueType> types(KindName kind) {
    return types.getOrDefault(nameOf(kind), Map.of());
  }

  /** Whether any kind has {@link #uniqueIndexes}. */
  public boolean hasUniqueIndexes() {
    return !unique.isEmpty();
  }

  /** The indexes that queries of a kind may read. */
  public List<Index> readyIndexes(KindName kind) {
    return ready.getOrDefault(nameOf(kind), List.of());
  }

  /** The kinds declared {@linkplain dev.kindred.Schema#guarded guarded}. */
  public Map<String, State> guarded() {
    return parts.guarded;
  }

  /** The kinds declared {@linkplain dev.kindred.Schema#shared shared}. */
  public Set<String> shared() {
    return parts.shared;
  }

  /** Whether the backend is asked to test {@link #isStale}: see {@link Traits#fenced()}. */
  public boolean fenced() {
    return parts.fenced;
  }

  /**
   * Whether a write planned under this must not land, given the stored catalog, if there is one.
   */
  public boolean isStale(@Nullable Entity stored) {
    return parts.fenced && !CatalogFormat.isOf(parts, stored);
  }

  /**
   * Plans an unconditional put: clears the unindexed mark of each declared property, checks the
   * entity against the {@link Limits}, and works out its index entries.
   */
  public Mutation.Put put(Entity entity) {
    return kinds
        .getOrDefault(nameOf(KindName.of(entity.key().requireComplete())), KindIndexes.NONE)
        .put(entity);
  }

  /**
   * The name under which a kind's indexes are kept here. Users' indexes never apply to the
   * library's records.
   */
  private static String nameOf(KindName kind) {
    return kind.namespace().equals(SystemKeys.NAMESPACE) ? "__" + kind.kind() + "__" : kind.kind();
  }
}
