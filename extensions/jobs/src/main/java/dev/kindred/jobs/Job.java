package dev.kindred.jobs;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.spi.SystemKeys;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * What to do to which entities, under a name that its checkpoint is kept by. Immutable; {@link
 * Jobs} runs it.
 *
 * <p>A job is atomic only entity by entity, and is not a snapshot. It reaches every entity that
 * matches throughout, at the same position; one that is written meanwhile may be left out.
 * Functions are called from several threads, and perhaps more than once for an entity. One that
 * throws fails only that entity.
 *
 * <p>A query in key order (equalities, an ancestor, key filters, a predicate) is split among the
 * workers. Any other is read by one cursor, and only its writes are parallel. A query with a limit,
 * an offset or a projection is refused with {@link InvalidQueryException}.
 */
public final class Job {
  private final String name;
  private final Function<Store, Selection> selection;
  private final Function<Selection, Action> action;

  private Job(
      String name, Function<Store, Selection> selection, Function<Selection, Action> action) {
    if (name.isBlank() || name.length() > 200) {
      throw new InvalidInputException("A job's name must have 1 to 200 characters");
    }
    this.name = name;
    this.selection = selection;
    this.action = action;
  }

  private static Job over(String name, Query query, Action action) {
    Queries.check(query);
    return new Job(
        name, store -> new Selection.OfQuery(store, Queries.on(store, query)), unused -> action);
  }

  /**
   * Deletes the results of a query, and counts them as {@code deleted}. An entity that a live write
   * takes out of the query stays.
   */
  public static Job delete(String name, Query query) {
    return over(name, query, new Action.Delete());
  }

  /**
   * Replaces each result by what the function makes of it, and counts those that changed as {@code
   * rewritten}. The write is conditional on the version read: after a live write, the function is
   * applied to the new state.
   *
   * <p>A resumed job meets some of its own results again, so the function must leave them as they
   * are, for example by testing a property that it sets. This is checked before each write, and an
   * entity that a second call would change again fails instead.
   */
  public static Job rewrite(String name, Query query, UnaryOperator<Entity> function) {
    return over(name, query, new Action.Rewrite(function));
  }

  /**
   * Puts the results into another store, replacing whatever it holds under their keys, and counts
   * them as {@code copied}. Later writes to the source are not followed. It resumes only into the
   * store that it began with, and then ends with a comparison: what has changed since it was copied
   * is put again, and counted as {@code recopied}. It deletes nothing: results of the query in the
   * target that the source lacks, such as those deleted between the runs, are counted as {@code
   * only in target}.
   */
  public static Job copy(String name, Query query, Store target) {
    return over(name, query, new Action.Copy(target));
  }

  /**
   * Deletes the results whose timestamp property is before the cutoff, and counts them as {@code
   * deleted}. Those without a timestamp there stay, and so does one that a live write renews. It
   * uses an index on the property if there is one, and otherwise reads all results.
   *
   * <p>It is refused with {@link InvalidQueryException} if the first entities of the kind hold only
   * other types there.
   */
  public static Job expire(String name, Query query, String property, Instant cutoff) {
    Queries.check(query);
    return new Job(
        name,
        store ->
            new Selection.OfQuery(
                store, Queries.before(store, Queries.on(store, query), property, cutoff)),
        selected -> {
          Queries.checkTimestamps(selected, property);
          return new Action.Delete();
        });
  }

  /**
   * Deletes every entity of a namespace, and counts them as {@code deleted}. The default namespace
   * is the empty string, which a tenant view takes for its own. Then it deletes the library's
   * records of that namespace: its guards and claims, and a tenant's receipts, counters and tasks.
   */
  public static Job wipe(String name, String namespace) {
    if (namespace.equals(SystemKeys.NAMESPACE)) {
      throw new InvalidInputException(
          "The namespace " + namespace + " holds Kindred's own records, and cannot be wiped");
    }
    return new Job(
        name, store -> Selection.OfNamespace.on(store, namespace), unused -> new Action.Delete());
  }

  /** Gives each result to a consumer, at least once, and counts them as {@code visited}. */
  public static Job forEach(String name, Query query, Consumer<Entity> consumer) {
    return over(name, query, new Action.Visit(consumer));
  }

  /**
   * Saves every entity of a class's kind, in every namespace, as the class loads it, and counts
   * those that changed as {@code rewritten}. Values move from former names to current ones, and new
   * fields get their defaults; hooks run, while unknown properties and stamps stay. Its name is
   * {@code resave:} and the simple name of the class.
   *
   * <p>When {@link Jobs} completes it, queries and unique indexes on those fields can be used. Run
   * it once no older class writes the kind.
   */
  public static Job resave(Class<?> type) {
    return new Job(
        "resave:" + type.getSimpleName(),
        store -> new Selection.OfKind(store, store.repository(type).query()),
        selected -> new Action.Resave(selected.store().repository(type)));
  }

  /**
   * This job with its query run in every namespace, under one checkpoint. It reads the whole kind,
   * and tests each entity against the query.
   *
   * @throws InvalidInputException when it runs, if it is a wipe, or its query names a namespace, an
   *     ancestor or a key
   */
  public Job inAllNamespaces() {
    return new Job(name, store -> selection.apply(store).inAllNamespaces(), action);
  }

  public String name() {
    return name;
  }

  /** For other runners than {@link Jobs}: this job on a store, adding its cost to {@code usage}. */
  public JobPlan planOn(Store store, Usage usage) {
    Store metered = store.metered(usage);
    Selection selected = selection.apply(metered);
    return new JobPlan(metered, selected, action.apply(selected), usage);
  }

  @Override
  public String toString() {
    return "job " + name;
  }
}
