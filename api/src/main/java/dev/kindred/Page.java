package dev.kindred;

import java.util.List;
import java.util.Optional;

/** One page of results, in the query's order. Immutable. */
public interface Page<T> {
  /**
   * The results. Going forward every page but the last is full; going back, every page but the
   * first.
   */
  List<T> items();

  /** The cursor of the next page; empty exactly on the last page. */
  Optional<Cursor> next();

  /**
   * The cursor of the page before; empty on the first page. If all earlier results have been
   * deleted, it leads to an empty page.
   *
   * @throws InvalidQueryException unless the query runs on indexes declared {@code reversible}, and
   *     is not distinct
   */
  Optional<Cursor> previous();

  /** The same page and cursors with other items. */
  default <R> Page<R> withItems(List<R> items) {
    Page<T> source = this;
    return new Page<>() {
      @Override
      public List<R> items() {
        return items;
      }

      @Override
      public Optional<Cursor> next() {
        return source.next();
      }

      @Override
      public Optional<Cursor> previous() {
        return source.previous();
      }
    };
  }
}
