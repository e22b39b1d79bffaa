package dev.kindred.jobs;

import dev.kindred.Filter;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Mapper;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** What jobs need to know about queries. */
final class Queries {
  private static final int SAMPLE = 100;
  private static final int SAMPLED_NAMESPACES = 3;

  private Queries() {}

  static void check(Query query) {
    if (query.limit() != Long.MAX_VALUE || query.offset() != 0) {
      throw new InvalidQueryException(
          "A job's query cannot have a limit or an offset: a resumed job would count them anew. Narrow it with a filter.");
    } else if (query.projection().isPresent() || query.isDistinct()) {
      throw new InvalidQueryException(
          "A job's query cannot be keys only, projected or distinct: the job reads what it needs");
    }
  }

  /** The query as a store means it: a tenant view puts it into its own namespace. */
  static Query on(Store store, Query query) {
    return store
        .namespace()
        .map(tenant -> Access.MODEL.withDefaultNamespace(query, tenant))
        .orElse(query);
  }

  static boolean isUnion(Query query) {
    return query.branches().size() > 1;
  }

  /** Whether the results come in ascending key order, so that a key range selects a run of them. */
  static boolean inKeyOrder(Query query) {
    Query only = query.branches().get(0);
    return !isUnion(query)
        && only.sorts().stream().allMatch(new Sort(Query.KEY, false)::equals)
        && only.filters().stream()
            .allMatch(filter -> filter.operator() == Filter.Operator.EQ || isOnKey(filter));
  }

  /** Whether an entity's key alone says that it is a result. */
  static boolean byKeyAlone(Query query) {
    Query only = query.branches().get(0);
    return inKeyOrder(query)
        && only.predicate().isEmpty()
        && only.filters().stream().allMatch(Queries::isOnKey);
  }

  static boolean hasNamespace(Query branch) {
    return !branch.namespace().isEmpty()
        || branch.ancestor().isPresent()
        || branch.filters().stream().anyMatch(Queries::isOnKey);
  }

  private static boolean isOnKey(Filter filter) {
    return filter.property().equals(Query.KEY);
  }

  /** The query without its predicates, so that what they reject is paced and checkpointed too. */
  static Query withoutPredicates(Query query) {
    if (isUnion(query)) {
      return Query.union(query.branches().stream().map(Queries::withoutPredicates).toList());
    }
    Query only = query.branches().get(0);
    Query plain = Query.of(only.kind()).inNamespace(only.namespace());
    plain = only.ancestor().isPresent() ? plain.ancestor(only.ancestor().get()) : plain;
    for (Filter filter : only.filters()) {
      plain = plain.where(filter);
    }
    for (Sort sort : only.sorts()) {
      plain =
          sort.descending() ? plain.orderByDesc(sort.property()) : plain.orderBy(sort.property());
    }
    return plain;
  }

  /** The query, narrowed to timestamps before the cutoff: by an index if one serves that. */
  static Query before(Store store, Query query, String property, Instant cutoff) {
    Mapper<?> mapper = Access.MODEL.mapperOf(query.branches().get(0));
    if (mapper != null) {
      mapper.convert(Query.of(query.kind()).project(property)); // refuses a misspelt field
    }
    try {
      Query indexed = query.lt(property, cutoff);
      store.explain(indexed);
      return indexed;
    } catch (MissingIndexException | IndexNotReadyException | InvalidQueryException noIndex) {
      if (mapper != null && noIndex instanceof IndexNotReadyException) {
        throw noIndex; // reading all results would not find a value under a former name either
      }
      Instant bound = cutoff.truncatedTo(ChronoUnit.MICROS);
      return query.filter(
          entity ->
              Values.at(entity, property).stream()
                  .anyMatch(value -> value instanceof Instant time && time.isBefore(bound)));
    }
  }

  /** Refuses a property that the first entities of the kind hold, but never as a timestamp. */
  static void checkTimestamps(Selection selection, String property) {
    List<KindName> kinds = selection.source(false).kinds();
    RangeSource whole = selection.store().admin().toolkit().ranges(() -> kinds, false);
    Set<ValueType> types = EnumSet.noneOf(ValueType.class);
    // One entity decides it for nearly every job.
    for (int limit : new int[] {1, SAMPLE}) {
      for (int i = 0;
          i < Math.min(kinds.size(), SAMPLED_NAMESPACES) && !types.contains(ValueType.TIMESTAMP);
          i++) {
        whole.read(KeyRange.of(kinds.get(i)), limit).rows().stream()
            .flatMap(row -> Values.at(row.value(), property).stream())
            .filter(Objects::nonNull)
            .forEach(value -> types.add(ValueType.of(value)));
      }
    }
    if (!types.isEmpty() && !types.contains(ValueType.TIMESTAMP)) {
      throw new InvalidQueryException(
          "Property "
              + property
              + " of kind "
              + kinds.get(0).kind()
              + " is stored as "
              + types
              + ", not as a timestamp, so nothing would expire. Use Job.delete with a range on it.");
    }
  }

  /** A digest of all that can be known of a query, operands included. */
  static String fingerprint(Query query) {
    OrderedBytes out = new OrderedBytes();
    for (Query branch : query.branches()) {
      out.write(branch.namespace(), false)
          .write(branch.toString(), false)
          .write(branch.ancestor().orElse(null), false)
          .write(branch.predicate().isPresent(), false);
      branch.filters().forEach(filter -> out.write(filter.operand(), false));
    }
    return UUID.nameUUIDFromBytes(out.toByteArray()).toString();
  }
}
