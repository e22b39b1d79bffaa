package dev.kindred.spring;

import dev.kindred.Cursor;
import dev.kindred.Getter;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.RepositoryOperations;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.ListCrudRepository;
import org.springframework.data.repository.ListPagingAndSortingRepository;
import org.springframework.data.repository.NoRepositoryBean;

/**
 * A Spring Data repository with Kindred's own queries and patches, for what a method's name cannot
 * say. Every call follows the thread's tenant and transaction. Spring Data's own base interfaces
 * work too.
 *
 * @param <I> the type of the id field, or {@link Key}, which a class with a parent needs
 */
@NoRepositoryBean
public interface KindredRepository<T, I>
    extends ListCrudRepository<T, I>, ListPagingAndSortingRepository<T, I> {
  /** The query for every object, to narrow further. Its index must be declared by a bean. */
  Query query();

  List<T> list(Query query);

  /** The results, fetched as they are consumed. The stream needs no closing. */
  Stream<T> stream(Query query);

  /** The page at a cursor, or the first if it is null. */
  Page<T> page(Query query, int size, @Nullable Cursor cursor);

  long count(Query query);

  /**
   * The sum of a field over the results; see {@link Repository#sum(Query, String)}. A transaction
   * that may write refuses it.
   */
  Number sum(Query query, Getter<T, ?> field);

  /** The key of the object with this id. */
  Key key(I id);

  /** Changes some fields, and raises a version field; see {@link RepositoryOperations#patch}. */
  boolean patch(Patch patch);

  /** Converts between objects and entities, such as those that a feed delivers. */
  Mapper<T> mapper();
}
