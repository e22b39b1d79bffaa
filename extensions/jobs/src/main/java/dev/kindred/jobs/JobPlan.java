package dev.kindred.jobs;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Store;
import dev.kindred.UnavailableException;
import dev.kindred.Usage;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.spi.Call;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** For runners: a {@link Job} on one store, as a source of ranges and the work on each batch. */
public final class JobPlan {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Store store;
  private final Selection selection;
  private final Action action;
  private final Usage usage;
  private final Predicate<Entity> selected;
  private final boolean byValue;
  private final RangeSource source;

  JobPlan(Store store, Selection selection, Action action, Usage usage) {
    this.store = store;
    this.selection = selection;
    this.action = action;
    this.usage = usage;
    this.selected = selection.matcher();
    this.byValue = selection.byValue();
    this.source = selection.source(action instanceof Action.Delete && !byValue);
  }

  /** What the job reads. */
  public RangeSource source() {
    return source;
  }

  /** What the job does with each batch of the {@link #source()}. */
  public RangeWork work() {
    return new JobWork(this);
  }

  /** The traits that set the default pace: those of a copy's target, unless that is embedded. */
  public Traits traits() {
    Traits target = target().admin().toolkit().traits();
    return target.roundTrips() ? target : store.admin().toolkit().traits();
  }

  /**
   * Does what is left once the work has reached every entity and none has failed. Safe to repeat.
   *
   * @return false if it was cancelled
   */
  public boolean complete(BulkOptions options) {
    return complete(options, "");
  }

  /** As above, for a run whose own checkpoint, of the given name, must stay. */
  boolean complete(BulkOptions options, String checkpoint) {
    action.complete();
    return !(selection instanceof Selection.OfNamespace wiped)
        || new Leftovers(store, wiped.namespace(), options, usage).delete(checkpoint);
  }

  String definition() {
    return action.definition() + " " + selection.definition();
  }

  Action action() {
    return action;
  }

  /** As {@link #source()}, but never keys only. */
  RangeSource wholeEntities() {
    return selection.source(false);
  }

  /** What a copy's target holds of the selection, and perhaps more. */
  RangeSource inTarget() {
    return selection.sourceIn(target());
  }

  RangeSource nothing() {
    return store.admin().toolkit().ranges(List::of, true);
  }

  /** Whether the entity is selected; false if the query's own predicate throws. */
  boolean selects(Entity entity) {
    try {
      return selected.test(entity);
    } catch (UnavailableException outage) {
      throw outage;
    } catch (RuntimeException notOneOfOurs) {
      return false;
    }
  }

  /** Where the writes go. */
  Store target() {
    return action instanceof Action.Copy copy ? copy.target().metered(usage) : store;
  }

  Call call() {
    return Call.within(TIMEOUT, usage);
  }

  /** The write that an action makes of a row; null if there is none, or if the row failed. */
  @Nullable Write decide(Action deciding, Versioned<Entity> row, Tally tally) {
    try {
      if (!selected.test(row.value())) {
        return null;
      }
      Write write = deciding.decide(row, byValue);
      tally.add(deciding.counted(), deciding instanceof Action.Visit ? 1 : 0);
      return write;
    } catch (UnavailableException outage) {
      throw outage;
    } catch (RuntimeException e) {
      tally.fail(row.value().key(), e);
      return null;
    }
  }
}
