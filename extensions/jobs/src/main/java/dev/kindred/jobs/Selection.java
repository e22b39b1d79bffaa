package dev.kindred.jobs;

import dev.kindred.Entity;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.KindName;
import dev.kindred.spi.bulk.RangeSource;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The entities that a job runs over, on one store. */
sealed interface Selection {
  /** Tells this selection from others, so that no checkpoint of another is resumed. */
  String definition();

  /** Whether an entity's values, and not just its key, decide that it is selected. */
  boolean byValue();

  /** What to read: all that is selected, and perhaps more. */
  RangeSource source(boolean keysOnly);

  /** Which of the entities read are selected. */
  Predicate<Entity> matcher();

  record OfQuery(Store store, Query query) implements Selection {
    @Override
    public String definition() {
      return Queries.fingerprint(query);
    }

    @Override
    public boolean byValue() {
      return !Queries.byKeyAlone(query);
    }

    @Override
    public RangeSource source(boolean keysOnly) {
      return new QuerySource(store, Queries.withoutPredicates(query), keysOnly);
    }

    @Override
    public Predicate<Entity> matcher() {
      return store.admin().toolkit().matcher(query);
    }
  }

  record OfNamespace(Store store, String namespace) implements Selection {
    @Override
    public String definition() {
      return "namespace " + namespace;
    }

    @Override
    public boolean byValue() {
      return false;
    }

    @Override
    public RangeSource source(boolean keysOnly) {
      Supplier<List<KindName>> kinds =
          () ->
              store.admin().kinds(namespace).stream()
                  .map(kind -> new KindName(namespace, kind))
                  .toList();
      return store.admin().toolkit().ranges(kinds, keysOnly);
    }

    @Override
    public Predicate<Entity> matcher() {
      return entity -> entity.key().namespace().equals(namespace);
    }
  }
}
