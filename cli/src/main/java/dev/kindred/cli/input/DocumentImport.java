package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.StoreException;
import dev.kindred.cli.files.Origin;
import dev.kindred.cli.input.DynamoItems.Change;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns trees into entities, after a first pass that decides the types of their numbers. */
final class DocumentImport implements Reading {
  private final Documents documents;
  private final Origin origin;
  private final @Nullable String fallbackKind;
  private final ImportOptions options;
  private final Survey survey;
  private final @Nullable MappedRows mapped;
  private final Documents.Scheme scheme;
  private final String namespace;
  private final Map<String, Declared> types = new HashMap<>();
  private final Map<NumberSurvey, Conversion> conversions = new HashMap<>();
  private List<String> keyColumns = List.of();
  private long rows;

  /** The fallback kind is the name of the file or of its table. */
  DocumentImport(
      Documents documents,
      Origin origin,
      @Nullable String fallbackKind,
      ImportOptions options,
      String namespace,
      Survey survey,
      @Nullable MappedRows mapped)
      throws IOException {
    this.documents = documents;
    this.origin = origin;
    this.fallbackKind = fallbackKind;
    this.options = options;
    this.survey = survey;
    this.mapped = mapped;
    this.scheme = documents.scheme();
    this.namespace =
        namespace.isEmpty() && scheme.namespace() != null ? scheme.namespace() : namespace;
    if (mapped != null && (scheme.dsio() != null || !scheme.types().isEmpty())) {
      throw new InvalidInputException(
          origin.name() + " is dsio's YAML, whose scheme takes the place of --mapping");
    }
  }

  @Override
  public void survey(Sink sink) throws IOException {
    survey.seeNames(scheme.defaults().keySet());
    documents.forEach(
        (line, kind, tree) -> {
          rows++;
          sink.surveyed();
          try {
            Object row = documents.plain(tree);
            if (row instanceof Change change) {
              survey.seeNames(change.keys().keySet());
              row = change.item();
            }
            if (row instanceof Map<?, ?> members) {
              see(line, kind, withDefaults(members));
            }
          } catch (StoreException ignored) {
            // The second pass reports it.
          }
        });
  }

  private void see(long line, @Nullable String ownKind, Map<?, ?> members) {
    survey.seeNames(members.keySet());
    if (mapped != null) {
      mapped.seeRow(line, members);
    } else {
      NumberSurvey numbers = numbers(ownKind, members);
      members.forEach((name, value) -> numbers.see(line, value, name.toString()));
    }
  }

  /** How many rows the first pass found. */
  long rows() {
    return rows;
  }

  @Override
  public void read(Sink sink) throws IOException {
    types.putAll(scheme.types());
    types.putAll(options.statedTypes(survey.names));
    if (!survey.names.isEmpty()) {
      keyColumns =
          options.key.isEmpty() && scheme.key() != null
              ? List.of(Names.require("The scheme's key", scheme.key(), survey.names))
              : options.key.stream()
                  .map(name -> Names.require("--key", name, survey.names))
                  .toList();
    }
    survey.seeKey(keyColumns, types.keySet());
    sink.from(origin);
    documents.forEach((line, kind, tree) -> row(line, kind, tree, sink));
  }

  private void row(long line, @Nullable String kind, @Nullable Object tree, Sink sink) {
    Object row;
    try {
      row = documents.plain(tree);
    } catch (StoreException e) {
      sink.row(
          line,
          tree,
          () -> {
            throw e;
          });
      return;
    }
    if (!(row instanceof Change change)) {
      sink.row(line, tree, () -> entity(kind, row));
      return;
    }
    // A wrong key is a fault of the command, so it must not go to the rejects.
    requireKeyedBy(change.keys().keySet(), line);
    if (change.item() == null) {
      sink.deletion(line, tree, () -> changedKey(change));
    } else {
      sink.row(line, tree, () -> changedKey(change) == null ? null : entity(kind, change.item()));
    }
  }

  /** The key of a change must follow from the item's key, as a deletion has nothing else. */
  private void requireKeyedBy(Set<?> attributes, long line) {
    if (mapped != null) {
      mapped.requireKeyedBy(attributes);
    } else if (!attributes.equals(Set.copyOf(keyColumns))) {
      throw origin.error(
          line,
          "this is a change from an incremental export. Pass --key with the table's partition key and then its sort key, of "
              + attributes
              + ".");
    }
  }

  private @Nullable Key changedKey(Change change) {
    if (mapped != null) {
      return mapped.keyOf(change.keys());
    }
    Conversion conversion = conversion(numbers(null, change.keys()));
    for (String name : keyColumns) {
      Object source = change.keys().get(name);
      Keys.requireSpelling(source, conversion.keyPart(source, types.get(name), name), name);
    }
    return key(null, change.keys(), conversion);
  }

  private @Nullable Entity entity(@Nullable String ownKind, @Nullable Object tree) {
    if (!(tree instanceof Map<?, ?> own)) {
      throw new InvalidInputException("each row must be an object with named members");
    } else if (mapped != null) {
      return mapped.entityOf(own);
    }
    Map<?, ?> members = withDefaults(own);
    Conversion conversion = conversion(numbers(ownKind, members));
    return conversion
        .fill(Entity.embedded(), members, "")
        .withKey(key(ownKind, members, conversion));
  }

  private Map<?, ?> withDefaults(Map<?, ?> own) {
    if (scheme.defaults().isEmpty()) {
      return own;
    }
    Map<Object, @Nullable Object> members = new LinkedHashMap<>(scheme.defaults());
    members.putAll(own);
    return members;
  }

  private @Nullable String statedKind(@Nullable String ownKind) {
    return options.kind != null ? options.kind : ownKind != null ? ownKind : scheme.kind();
  }

  /** The survey of the kind that a row will have. */
  private NumberSurvey numbers(@Nullable String ownKind, Map<?, ?> members) {
    String kind = statedKind(ownKind);
    Object tree = kind == null && options.key.isEmpty() ? members.get(Query.KEY) : null;
    if (tree instanceof List<?> path && !path.isEmpty()) {
      kind = String.valueOf(path.get((path.size() - 1) & ~1));
    } else if (tree instanceof String text) {
      Key whole = Keys.spelledOut(text);
      kind = whole == null ? null : whole.kind();
    }
    return survey.of(kind == null ? fallbackKind : kind);
  }

  private Conversion conversion(NumberSurvey kind) {
    ZoneId zone =
        options.zone != null
            ? options.zone
            : scheme.zone() != null ? scheme.zone() : ZoneOffset.UTC;
    return conversions.computeIfAbsent(
        kind,
        numbers -> new Conversion(numbers, zone, options.dates, namespace, types, scheme.dsio()));
  }

  private Key key(@Nullable String ownKind, Map<?, ?> members, Conversion conversion) {
    Keys keys = new Keys(fallbackKind, statedKind(ownKind), namespace);
    if (!keyColumns.isEmpty() && !keyColumns.equals(List.of(Query.KEY))) {
      List<@Nullable Object> values = new ArrayList<>();
      keyColumns.forEach(
          name -> values.add(conversion.keyPart(members.get(name), types.get(name), name)));
      return keys.of(keyColumns, values);
    }
    Object tree = members.get(Query.KEY);
    if (tree == null) {
      return keys.generated();
    } else if (tree instanceof List) {
      return keys.whole(conversion.key(tree, Query.KEY));
    }
    Declared declared = types.get(Query.KEY);
    Key whole = declared == null && tree instanceof String text ? Keys.spelledOut(text) : null;
    return whole != null
        ? keys.whole(whole)
        : Keys.complete(keys.generated(), conversion.keyPart(tree, declared, Query.KEY), Query.KEY);
  }
}
