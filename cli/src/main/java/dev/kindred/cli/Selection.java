package dev.kindred.cli;

import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.gql.Gql;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entities that a command works on: those of a query, or of whole kinds. */
final class Selection {
  @Parameters(
      paramLabel = "GQL",
      arity = "0..1",
      description = "A query that starts with SELECT *.")
  @Nullable String gql;

  @Option(names = "--kind", paramLabel = "KIND", description = "A whole kind. Repeatable.")
  List<String> kinds = new ArrayList<>();

  boolean isGiven() {
    return gql != null || !kinds.isEmpty();
  }

  /** What the user named, or else every kind of the namespace. */
  List<Query> queries(String command, String namespace, Store store) {
    if (gql != null && !kinds.isEmpty()) {
      throw new InvalidInputException("Give a query or --kind, not both");
    } else if (gql != null) {
      return List.of(Gql.parse(gql, namespace).wholeEntities(command));
    }
    Set<String> present =
        kinds.isEmpty() ? store.admin().kinds(namespace) : new LinkedHashSet<>(kinds);
    List<Query> queries =
        present.stream().map(kind -> Query.of(kind).inNamespace(namespace)).toList();
    for (Query query : kinds.isEmpty() ? List.<Query>of() : queries) {
      if (store.count(query.limit(1)) == 0) {
        throw new Exit.With(Exit.NOT_FOUND, noSuchKind(query, store));
      }
    }
    return queries;
  }

  /** Every kind of every namespace, and those of Kindred's own records that can move. */
  static List<Query> everything(Store store) {
    return store.admin().toolkit().kinds().stream()
        .filter(Selection::isPortable)
        .sorted(Comparator.comparing(KindName::namespace).thenComparing(KindName::kind))
        .map(kind -> Query.of(kind.kind()).inNamespace(kind.namespace()))
        .toList();
  }

  static boolean isPortable(KindName kind) {
    return !kind.namespace().equals(SystemKeys.NAMESPACE) || !SystemKeys.isStoreLocal(kind.kind());
  }

  /** The part of the stored schema that concerns the queries' kinds. */
  static Schema schemaOf(List<Query> queries, Store store) {
    Set<String> kinds = queries.stream().map(Query::kind).collect(Collectors.toSet());
    Schema stored = store.admin().storedSchema();
    return Schema.of(
        Schema.of(stored.indexes().stream().filter(index -> kinds.contains(index.kind())).toList()),
        Schema.guarded(
            stored.guardedKinds().stream().filter(kinds::contains).toArray(String[]::new)),
        Schema.shared(
            stored.sharedKinds().stream().filter(kinds::contains).toArray(String[]::new)));
  }

  /** The same for a repeated command, so that it resumes, and short whatever the kind. */
  static String jobName(String command, Query query, String target) {
    String kind = describe(query);
    int hash = Objects.hash(kind, query.filters().toString(), query.ancestor().toString(), target);
    return command
        + " "
        + kind.substring(
            0, kind.offsetByCodePoints(0, Math.min(40, kind.codePointCount(0, kind.length()))))
        + " "
        + Integer.toHexString(hash);
  }

  /** Says that a query's kind is empty, and which are not. */
  static String noSuchKind(Query query, Store store) {
    return "There is no entity of the kind "
        + query.kind()
        + ". The kinds are "
        + store.admin().kinds(query.namespace())
        + ".";
  }

  static String describe(Collection<KindName> kinds) {
    return kinds.stream()
        .map(kind -> (kind.namespace().isEmpty() ? "" : kind.namespace() + "@") + kind.kind())
        .collect(Collectors.joining(", "));
  }

  static String describe(Query query) {
    return describe(List.of(new KindName(query.namespace(), query.kind())));
  }
}
