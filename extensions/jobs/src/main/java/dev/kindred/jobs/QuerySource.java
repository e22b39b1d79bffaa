package dev.kindred.jobs;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.KindName;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/**
 * The results of a query without predicates: by key ranges if it is in key order, else by cursor.
 */
final class QuerySource implements RangeSource {
  private static final Duration COUNTING_TIME = Duration.ofSeconds(5);

  private final Store store;
  private final Query query;
  private final boolean keysOnly;
  private final RangeSource wholeKind;

  QuerySource(Store store, Query query, boolean keysOnly) {
    KindName kind = new KindName(query.namespace(), query.kind());
    this.store = store;
    this.query = query;
    this.keysOnly = keysOnly;
    this.wholeKind = store.admin().toolkit().ranges(() -> List.of(kind), keysOnly);
  }

  @Override
  public List<KindName> kinds() {
    return wholeKind.kinds();
  }

  @Override
  public boolean splittable() {
    return Queries.inKeyOrder(query);
  }

  private boolean isWholeKind() {
    return splittable() && query.filters().isEmpty() && query.ancestor().isEmpty();
  }

  @Override
  public Batch read(KeyRange range, int limit) {
    if (isWholeKind()) {
      return wholeKind.read(range, limit);
    } else if (!splittable()) {
      String at = range.cursor();
      Page<Entity> page = store.page(query.keysOnly(), limit, at == null ? null : Cursor.parse(at));
      return new Batch(
          reread(page.items().stream().map(Entity::key).toList()),
          page.next().map(next -> range.at(next.toString())).orElse(null));
    }
    Query part = within(range).limit(limit);
    List<Versioned<Entity>> rows =
        keysOnly
            ? store.stream(part.keysOnly())
                .map(key -> new Versioned<>(key, Version.ABSENT))
                .toList()
            : store.streamVersioned(part).toList();
    return new Batch(
        rows, rows.size() < limit ? null : range.after(rows.get(limit - 1).value().key()));
  }

  @Override
  public List<Key> keys(KeyRange range, int limit) {
    return store.stream(within(range).keysOnly().limit(limit)).map(Entity::key).toList();
  }

  private Query within(KeyRange range) {
    Key from = range.from();
    Key until = range.until();
    Query part =
        from == null ? query : query.where(Query.KEY, range.inclusive() ? ">=" : ">", from);
    return until == null ? part : part.where(Query.KEY, range.through() ? "<=" : "<", until);
  }

  @Override
  public List<Versioned<Entity>> reread(List<Key> keys) {
    return wholeKind.reread(keys);
  }

  @Override
  public List<Key> nativeSplits(KindName kind, int parts) {
    return isWholeKind() ? wholeKind.nativeSplits(kind, parts) : List.of();
  }

  @Override
  public OptionalLong estimate(List<KindName> kinds) {
    if (splittable()) {
      return RangeSource.super.estimate(kinds);
    }
    try {
      return OptionalLong.of(store.withTimeout(COUNTING_TIME).count(query));
    } catch (UnavailableException tooManyToCount) {
      return OptionalLong.empty();
    }
  }
}
