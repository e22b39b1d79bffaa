package dev.kindred.jobs;

import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Toolkit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** The entities that a job runs over, on one store. */
sealed interface Selection {
  Store store();

  /** Tells this selection from others, so that no checkpoint of another is resumed. */
  String definition();

  /** Whether an entity's values, and not just its key, decide that it is selected. */
  boolean byValue();

  /** What to read: all that is selected, and perhaps more. */
  RangeSource source(boolean keysOnly);

  /** As {@link #source} with whole entities, in a store that may have other indexes. */
  RangeSource sourceIn(Store other);

  /** Which of the entities read are selected. */
  Predicate<Entity> matcher();

  /** The same selection from every namespace. */
  Selection inAllNamespaces();

  /** The results of a query in every namespace. */
  record OfKind(Store store, Query query) implements Selection {
    public OfKind {
      if (store.namespace().isPresent()) {
        throw new InvalidInputException(
            "This job runs in every namespace, which a tenant's view cannot reach. Run it on the whole store.");
      }
    }

    @Override
    public String definition() {
      return "everywhere " + Queries.fingerprint(query);
    }

    @Override
    public boolean byValue() {
      return !Queries.byKeyAlone(query);
    }

    @Override
    public RangeSource source(boolean keysOnly) {
      return kindIn(store, keysOnly);
    }

    private RangeSource kindIn(Store holder, boolean keysOnly) {
      Toolkit toolkit = holder.admin().toolkit();
      return toolkit.ranges(
          () -> toolkit.kinds().stream().filter(this::isOfKind).toList(), keysOnly);
    }

    @Override
    public RangeSource sourceIn(Store other) {
      return kindIn(other, false);
    }

    private boolean isOfKind(KindName kind) {
      return kind.kind().equals(query.kind()) && !kind.namespace().equals(SystemKeys.NAMESPACE);
    }

    @Override
    public Predicate<Entity> matcher() {
      Map<String, Predicate<Entity>> matchers = new ConcurrentHashMap<>();
      Function<String, Predicate<Entity>> plan =
          namespace -> store.admin().toolkit().matcher(query.inNamespace(namespace));
      matchers.put("", plan.apply("")); // so that a query that cannot run fails now
      return entity -> matchers.computeIfAbsent(entity.key().namespace(), plan).test(entity);
    }

    @Override
    public Selection inAllNamespaces() {
      return this;
    }
  }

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
    public RangeSource sourceIn(Store other) {
      Query plain = Queries.withoutPredicates(query);
      try {
        other.list(plain.keysOnly().limit(1));
      } catch (MissingIndexException | IndexNotReadyException | InvalidQueryException noIndex) {
        plain = Query.of(query.kind()).inNamespace(query.namespace());
      }
      return new QuerySource(other, plain, false);
    }

    @Override
    public Predicate<Entity> matcher() {
      return store.admin().toolkit().matcher(query);
    }

    @Override
    public Selection inAllNamespaces() {
      if (query.branches().stream().anyMatch(Queries::hasNamespace)) {
        throw new InvalidQueryException(
            "A query that runs in all namespaces cannot name a namespace, an ancestor or a key");
      }
      return new OfKind(store, query);
    }
  }

  record OfNamespace(Store store, String namespace) implements Selection {
    /** A tenant view takes the default namespace for its own, and refuses any other. */
    static OfNamespace on(Store store, String namespace) {
      String tenant = store.namespace().orElse(namespace);
      if (!namespace.isEmpty() && !namespace.equals(tenant)) {
        throw new InvalidInputException(
            "This view is for the namespace " + tenant + ", and cannot wipe " + namespace);
      }
      return new OfNamespace(store, tenant);
    }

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
      Toolkit toolkit = store.admin().toolkit().withExpired();
      return toolkit.ranges(
          () ->
              toolkit.kinds().stream().filter(kind -> kind.namespace().equals(namespace)).toList(),
          keysOnly);
    }

    @Override
    public RangeSource sourceIn(Store other) {
      return new OfNamespace(other, namespace).source(false);
    }

    @Override
    public Predicate<Entity> matcher() {
      return entity -> entity.key().namespace().equals(namespace);
    }

    @Override
    public Selection inAllNamespaces() {
      throw new InvalidInputException("A wipe takes one namespace. Run one for each.");
    }
  }
}
