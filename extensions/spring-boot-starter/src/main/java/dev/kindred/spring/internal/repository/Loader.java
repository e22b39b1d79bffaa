package dev.kindred.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Transaction;
import dev.kindred.spring.BadArgumentException;
import dev.kindred.spring.internal.Errors;
import dev.kindred.spring.internal.View;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.KeysetScrollPosition;
import org.springframework.data.domain.OffsetScrollPosition;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;
import org.springframework.data.support.PageableExecutionUtils;
import org.springframework.util.Assert;

/** Reads the objects of one class for one call, in each form that a method can return. */
final class Loader<T> {
  private static final String CURSOR = "cursor";

  /** The position after the last result, for which Kindred has no cursor. */
  private static final String END = "";

  private static final int DELETE_BATCH = 1_000;

  final View view;
  final Repository<T> repository;
  private final Class<T> type;

  Loader(View view, Class<T> type) {
    this.view = view;
    this.type = type;
    this.repository = view.store().repository(type);
  }

  /** The key that an id stands for, which may have come from a client. */
  Key key(@Nullable Object id) {
    Assert.notNull(id, "The id cannot be null");
    return checked(() -> id instanceof Key whole ? whole.requireComplete() : repository.key(id));
  }

  /** The key of a parent, which may have come from a client. */
  Key parent(@Nullable Object given) {
    Assert.isInstanceOf(Key.class, given, "The parent must be a Key");
    Key parent = (Key) requireNonNull(given);
    return checked(() -> parent.incompleteChild(repository.mapper().kind())).parent().orElseThrow();
  }

  private Key checked(Supplier<Key> key) {
    try {
      return repository.mapper().check(key.get());
    } catch (InvalidInputException e) {
      throw new BadArgumentException(e.getMessage(), e);
    }
  }

  /** Runs a query, blaming a caller's sort if no index serves it. */
  static <R extends @Nullable Object> R sortedBy(Sort given, Supplier<R> run) {
    try {
      return run.get();
    } catch (MissingIndexException | InvalidQueryException e) {
      if (given.isUnsorted()) {
        throw e;
      }
      throw new BadArgumentException(
          "Cannot sort by "
              + given
              + ". Name the property in @SortableBy, or declare its index. "
              + e.getMessage(),
          e);
    }
  }

  private Query converted(Query query) {
    return repository.mapper().convert(query);
  }

  private List<T> objects(List<Entity> entities) {
    return entities.stream()
        .map(repository.mapper()::fromEntity)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  List<T> list(Query query) {
    return objects(view.list(converted(query)));
  }

  Stream<T> stream(Query query) {
    return Errors.translating(view.stream(converted(query)).map(repository.mapper()::fromEntity));
  }

  long count(Query query) {
    return view.count(converted(query));
  }

  boolean exists(Query query) {
    return !view.list(query.keysOnly().limit(1)).isEmpty();
  }

  Page<T> page(Query query, int size, @Nullable Cursor cursor) {
    Page<Entity> page = view.page(converted(query), size, cursor);
    return page.withItems(objects(page.items()));
  }

  /** The part of a query's results that a page covers, and {@code more} after it. */
  static Query within(Query query, Pageable pageable, int more) {
    if (pageable.isUnpaged()) {
      return query;
    }
    long left = Math.max(0, query.limit() - pageable.getOffset());
    return query
        .offset(pageable.getOffset())
        .limit(Math.min(left, (long) pageable.getPageSize() + more));
  }

  Slice<T> slice(Query query, Pageable pageable) {
    List<T> found = list(within(query, pageable, 1));
    boolean more = pageable.isPaged() && found.size() > pageable.getPageSize();
    return new SliceImpl<>(more ? found.subList(0, pageable.getPageSize()) : found, pageable, more);
  }

  org.springframework.data.domain.Page<T> countedPage(Query query, Pageable pageable) {
    return PageableExecutionUtils.getPage(
        list(within(query, pageable, 0)), pageable, () -> count(query));
  }

  /** A window whose keyset position is a cursor, which only its last result has. */
  Window<T> window(Query query, int size, @Nullable ScrollPosition position) {
    if (position instanceof OffsetScrollPosition offset) {
      long skipped = offset.isInitial() ? 0 : offset.getOffset() + 1;
      List<T> found = list(query.offset(skipped).limit(size + 1L));
      return Window.from(
          found.subList(0, Math.min(size, found.size())),
          OffsetScrollPosition.positionFunction(skipped),
          found.size() > size);
    }
    String token = position instanceof KeysetScrollPosition keyset ? tokenOf(keyset) : null;
    if (END.equals(token)) {
      return Window.from(List.of(), index -> after(END));
    }
    Page<T> page = page(query, size, token == null ? null : Cursor.parse(token));
    return Window.from(
        page.items(),
        index -> {
          Assert.state(
              index == page.items().size() - 1, "Only the last result of a window has a position");
          return after(page.next().map(Cursor::toString).orElse(END));
        },
        page.next().isPresent());
  }

  private static ScrollPosition after(String token) {
    return ScrollPosition.forward(Map.of(CURSOR, token));
  }

  private static @Nullable String tokenOf(KeysetScrollPosition position) {
    Object token = position.getKeys().get(CURSOR);
    if (position.scrollsBackward()) {
      throw new BadArgumentException(
          "A window scrolls only forward. To go back, return Kindred's Page, from a reversible index.",
          null);
    } else if (token == null && !position.isInitial()) {
      throw new BadArgumentException(
          "The position holds no cursor. Take it from the window before.", null);
    }
    return token == null ? null : token.toString();
  }

  /** Deletes the results in batches, and returns how many they were. */
  long delete(Query query) {
    boolean inTransaction = view.writes() instanceof Transaction;
    // In a transaction whole entities are read, so that its commit notices a change to one.
    Iterator<Entity> results = view.stream(inTransaction ? query : query.keysOnly()).iterator();
    long deleted = 0;
    while (results.hasNext()) {
      List<Key> keys = new ArrayList<>();
      while (keys.size() < DELETE_BATCH && results.hasNext()) {
        keys.add(results.next().key());
      }
      deleteKeys(keys);
      deleted += keys.size();
    }
    return deleted;
  }

  /** Deletes the results, and returns them. */
  List<T> remove(Query query) {
    List<Entity> found = view.list(query);
    List<T> objects = objects(found);
    deleteKeys(found.stream().map(Entity::key).toList());
    return objects;
  }

  void deleteKeys(Collection<Key> keys) {
    view.writeSeveral(
        () -> {
          view.writes().repository(type).deleteAll(keys);
          return keys;
        });
  }
}
