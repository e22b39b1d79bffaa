package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Sort;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.Forms.Gap;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One class on one open store. It refuses the queries and writes that would go wrong because of
 * entities that an older class saved. Thread-safe.
 *
 * <p>The {@linkplain Gap gaps} that no entity of the kind has any more are listed in one record,
 * stored format 1. A resave job adds them to it, and so does a {@link Survey} that saw the whole
 * kind. Once a gap is known to be closed, it costs no further request.
 */
final class MappedKind {
  private static final System.Logger LOG = System.getLogger("dev.kindred.query");
  private static final int FORMAT = 1;
  private static final int MAX_PATHS = 1_000;

  /** Listing the kinds can take long, and a write that only looks ahead does not wait for that. */
  private static final Duration LOOK_AHEAD = Duration.ofSeconds(2);

  private static final int MAX_WRONG_GUESSES = 3;

  /** What is kept of a survey. */
  private record Findings(Set<String> nullDefaults, Set<String> held) {}

  private final ClassMapper<?> mapper;
  private final Forms forms;
  private final List<Index> declared;

  /** The paths of the indexes that are declared on a class, and so must hold every object. */
  private final Set<String> dense;

  private final Set<String> clearPaths = ConcurrentHashMap.newKeySet();
  private final Set<String> closed = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Findings findings;
  private volatile boolean writable;

  /** How many puts in a row found an entity under a key that had not been seen. */
  private final AtomicInteger wrongGuesses = new AtomicInteger();

  private final AtomicInteger batchesToRead = new AtomicInteger(1);

  MappedKind(ClassMapper<?> mapper, Schema schema) {
    this.mapper = mapper;
    this.forms = mapper.forms();
    this.declared = schema.indexes(mapper.kind());
    this.dense = paths(declared.stream().filter(index -> Access.MODEL.classOf(index) != null));
    declared.forEach(mapper.queries()::check);
  }

  private static Set<String> paths(Stream<Index> indexes) {
    return indexes.flatMap(index -> index.properties().stream()).collect(Collectors.toSet());
  }

  /** Whether a put under a key that was not seen is worth trying as an insert, which is billed. */
  boolean expectsNewKeys() {
    return wrongGuesses.get() < MAX_WRONG_GUESSES;
  }

  /** Notes whether such a key was new. */
  void met(boolean newKey) {
    wrongGuesses.updateAndGet(wrong -> newKey ? 0 : Math.min(wrong + 1, MAX_WRONG_GUESSES));
  }

  /**
   * Whether a batch of keys that were not seen is likely to hold only new ones. The first batch
   * always reads.
   */
  boolean expectsNewBatch() {
    return batchesToRead.get() == 0;
  }

  /** Notes whether a batch that read its keys found them all new. */
  void metBatch(boolean newKeys) {
    batchesToRead.updateAndGet(left -> newKeys ? Math.max(0, left - 1) : MAX_WRONG_GUESSES);
  }

  /** Refuses one branch of a query if it could miss an object that a get shows as matching. */
  void admit(Query branch, Scope scope) {
    if ((!forms.hasFormer && dense.isEmpty()) || branch.matchesNothing()) {
      return;
    }
    for (Filter filter : branch.filters()) {
      require(filter.property(), filter.operand() == null, scope);
    }
    for (Sort sort : branch.sorts()) {
      String path = sort.property();
      if (!clearPaths.contains(path)) {
        require(
            path, branch.filters().stream().noneMatch(each -> each.property().equals(path)), scope);
      }
    }
  }

  /**
   * Refuses a path at which old entities may be missing from an index.
   *
   * @param seesNulls whether the caller would also miss an entity whose field loads as null
   */
  void require(String path, boolean seesNulls, Scope scope) {
    if (clearPaths.contains(path) || isClear(path, scope)) {
      return;
    }
    Findings found = findings;
    if (!seesNulls
        && found != null
        && found.nullDefaults.contains(path)
        && isClosed(forms.former(path))) {
      return;
    }
    String type = mapper.type().getSimpleName();
    throw new IndexNotReadyException(
        "Entities of kind "
            + mapper.kind()
            + " may have been saved before the field "
            + type
            + "."
            + path
            + " was added, renamed or changed, and queries and unique indexes would overlook them."
            + " Once no older class writes them, run Job.resave("
            + type
            + ".class).");
  }

  private boolean isClear(String path, Scope scope) {
    Set<Gap> gaps = dense.contains(path) ? forms.all(path) : forms.former(path);
    if (!isClosed(gaps)) {
      Entity stored = new SystemRecords(scope.backend()).get(key(), scope.call());
      closed.addAll(listed(stored));
    }
    if (!isClosed(gaps)) {
      survey(scope);
    }
    boolean clear = isClosed(gaps);
    if (clear && clearPaths.size() < MAX_PATHS) {
      clearPaths.add(path);
    }
    return clear;
  }

  private boolean isClosed(Set<Gap> gaps) {
    return gaps.stream().map(Gap::text).allMatch(closed::contains);
  }

  /** Looks at the kind once, and closes the gaps that none of its entities has. */
  private Findings survey(Scope scope) {
    Findings found = findings;
    if (found == null) {
      Survey survey = Survey.of(mapper, scope);
      Set<String> paths = allPaths(scope);
      if (survey.complete()) {
        List<String> gaps = gaps(paths.stream().filter(path -> !survey.differs(path)));
        try {
          record(gaps, scope);
        } catch (StoreException readOnly) {
          // A process that may not write has seen enough all the same.
          LOG.log(
              System.Logger.Level.DEBUG,
              "Could not record that {0} needs no resave",
              mapper.kind());
        }
        closed.addAll(gaps);
      }
      found =
          new Findings(
              paths.stream().filter(survey::gainsOnlyNulls).collect(Collectors.toSet()),
              paths.stream().filter(survey::holds).collect(Collectors.toSet()));
      findings = found;
    }
    return found;
  }

  /** Records that every entity of the kind is stored as the class saves it. */
  void closeAll(Scope scope) {
    List<String> gaps = gaps(allPaths(scope).stream());
    record(gaps, scope);
    closed.addAll(gaps);
  }

  private List<String> gaps(Stream<String> paths) {
    return paths.flatMap(path -> forms.all(path).stream()).map(Gap::text).toList();
  }

  private void record(List<String> gaps, Scope scope) {
    new SystemRecords(scope.backend())
        .update(
            key(),
            stored -> {
              Set<String> all = new TreeSet<>(listed(stored));
              // What held of a former name no longer does, should a field take that name again.
              all.removeIf(gap -> forms.renamed.containsKey(gap.substring(0, gap.indexOf('\n'))));
              all.addAll(gaps);
              return SystemRecords.builder(key(), FORMAT).setUnindexed("closed", all).build();
            },
            scope.call());
  }

  private Key key() {
    return SystemKeys.of(SystemKeys.ownedKind("Resaved", mapper.kind()), "resaved");
  }

  private static List<String> listed(@Nullable Entity stored) {
    return stored == null
        ? List.of()
        : SystemRecords.readable(stored, FORMAT).getList("closed", String.class);
  }

  private Set<String> allPaths(Scope scope) {
    Set<String> paths = new HashSet<>(forms.paths);
    paths.addAll(paths(indexes(scope).stream()));
    return paths;
  }

  /** Those that this process declares, and those that others have. */
  private List<Index> indexes(Scope scope) {
    Catalog catalog = scope.lease().current(scope.call()).catalog();
    return Stream.concat(
            declared.stream(), catalog.indexes(new KindName("", mapper.kind())).stream())
        .toList();
  }

  /** Refuses to write objects while a unique index would not keep them unique. */
  void admitWrite(Scope scope) {
    if (writable) {
      return;
    }
    List<Index> unique = indexes(scope).stream().filter(Index::isUnique).toList();
    unique.forEach(index -> checkUnique(index, unique, scope));
    try {
      // A new kind is found clear now, while a survey can still see all of it.
      Scope brief = scope.timeout() == null ? scope.withTimeout(LOOK_AHEAD) : scope;
      for (String path : paths(declared.stream())) {
        if (findings == null) {
          isClear(path, brief);
        }
      }
    } catch (UnavailableException ignored) {
      // The first query tries again.
    }
    writable = true;
  }

  private void checkUnique(Index index, List<Index> unique, Scope scope) {
    List<String> current =
        index.equalities().stream()
            .map(path -> mapper.queries().has(path) ? path : forms.renamed.getOrDefault(path, path))
            .toList();
    if (!current.equals(index.equalities())) {
      if (unique.stream()
          .noneMatch(other -> Set.copyOf(other.equalities()).equals(Set.copyOf(current)))) {
        throw new MappingException(
            index
                + " has a former name of a field of "
                + mapper.type().getSimpleName()
                + ", so it would let duplicates in. Declare the unique index on "
                + current
                + ", and run Job.resave.");
      }
      return;
    }
    for (String path : current) {
      if (mapper.queries().has(path)) {
        require(path, false, scope);
      } else if (mayBeMisspelt(index)
          && !hasClaims(index, scope)
          && !survey(scope).held.contains(path)) {
        throw new MappingException(
            index
                + " would enforce nothing: "
                + mapper.type().getSimpleName()
                + " has no field stored as "
                + path
                + ", and no entity was found with that property. Correct the name, or declare the index on the class that has it.");
      }
    }
  }

  private boolean mayBeMisspelt(Index index) {
    return !mapper.hasExtra()
        && declared.stream()
            .anyMatch(own -> own.id().equals(index.id()) && Access.MODEL.classOf(own) == null);
  }

  private static boolean hasClaims(Index index, Scope scope) {
    KindName claims = Claims.kind(index.kind());
    Range.Bounds range = Claims.range(index);
    KeyRange keys =
        KeyRange.of(claims)
            .startingAt((Key) requireNonNull(range.lower()).value())
            .before((Key) requireNonNull(range.upper()).value());
    return !RangeSource.of(scope.backend(), List.of(claims), true, scope::call)
        .keys(keys, 1)
        .isEmpty();
  }
}
