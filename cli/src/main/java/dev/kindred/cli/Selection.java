package dev.kindred.cli;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.gql.Gql;
import dev.kindred.spi.KindName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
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

  /** The part of the stored schema that concerns the queries' kinds. */
  static Schema schemaOf(List<Query> queries, Store store) {
    Set<String> kinds = queries.stream().map(Query::kind).collect(Collectors.toSet());
    return narrowed(store.admin().storedSchema(), index -> true, rule -> true, kinds::contains);
  }

  /** What a schema declares for some kinds, with only some of its indexes and rules. */
  static Schema narrowed(
      Schema schema, Predicate<Index> indexes, Predicate<KindRule> rules, Predicate<String> kinds) {
    return Schema.of(
        Schema.of(
            schema.indexes().stream()
                .filter(indexes)
                .filter(index -> kinds.test(index.kind()))
                .toList()),
        Schema.of(
            schema.rules().stream().filter(rules).filter(rule -> kinds.test(rule.kind())).toList()),
        Schema.guarded(schema.guardedKinds().stream().filter(kinds).toArray(String[]::new)),
        Schema.shared(schema.sharedKinds().stream().filter(kinds).toArray(String[]::new)));
  }

  /** A short name for a command's job. Repeating the command gives the same name, so it resumes. */
  static String jobName(String command, Query query) {
    String kind = describe(query);
    int hash = Objects.hash(kind, query.filters().toString(), query.ancestor().toString(), "");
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
