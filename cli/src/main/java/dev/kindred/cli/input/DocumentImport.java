package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.StoreException;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns trees into entities, after a first pass that settles the types of their numbers. */
final class DocumentImport {
  private static final int MAX_NAMES = 10_000;

  private final TextFile file;
  private final ImportOptions options;
  private final String namespace;
  private final Map<?, ?> defaults;
  private final @Nullable String kind;
  private final Map<String, Declared> types;
  private final List<String> keyColumns;
  private final Conversion conversion;

  private DocumentImport(
      TextFile file,
      ImportOptions options,
      String given,
      Documents.Scheme scheme,
      NumberSurvey numbers,
      Set<String> names) {
    this.file = file;
    this.options = options;
    this.namespace = given.isEmpty() && scheme.namespace() != null ? scheme.namespace() : given;
    this.defaults = scheme.defaults();
    this.kind = options.kind != null ? options.kind : scheme.kind();
    this.types = new HashMap<>(scheme.types());
    types.putAll(Importer.statedTypes(options, names));
    this.keyColumns =
        options.key.isEmpty() && scheme.key() != null
            ? List.of(Names.require("The scheme's key", scheme.key(), names))
            : options.key.stream().map(name -> Names.require("--key", name, names)).toList();
    ZoneId zone =
        options.zone != null
            ? options.zone
            : scheme.zone() != null ? scheme.zone() : ZoneOffset.UTC;
    this.conversion = new Conversion(numbers, zone, options.dates, namespace);
  }

  static void read(
      Documents documents, TextFile file, ImportOptions options, String namespace, Sink sink)
      throws IOException {
    NumberSurvey numbers = new NumberSurvey();
    Set<String> names = new LinkedHashSet<>();
    long[] rows = {0};
    documents.forEach(
        (line, kind, tree) -> {
          rows[0]++;
          try {
            if (tree.get() instanceof Map<?, ?> members) {
              members.forEach((name, value) -> numbers.see(line, value, name.toString()));
              members.keySet().stream()
                  .limit(Math.max(0, MAX_NAMES - names.size()))
                  .forEach(name -> names.add(name.toString()));
            }
          } catch (StoreException e) {
            sink.row(
                line,
                () -> {
                  throw e;
                });
          }
        });
    if (rows[0] > 0) {
      Documents.Scheme scheme = documents.scheme();
      scheme
          .defaults()
          .forEach(
              (name, value) -> {
                names.add(name.toString());
                numbers.see(1, value, name.toString());
              });
      DocumentImport reader = new DocumentImport(file, options, namespace, scheme, numbers, names);
      numbers.report(sink, reader.types.keySet());
      documents.forEach(
          (line, kind, tree) -> sink.row(line, () -> reader.entity(kind, tree.get())));
    }
  }

  private Entity entity(@Nullable String ownKind, @Nullable Object tree) {
    if (!(tree instanceof Map<?, ?> own)) {
      throw new InvalidInputException("each row must be an object with named members");
    }
    Map<Object, @Nullable Object> members = new LinkedHashMap<>(defaults);
    members.putAll(own);
    Entity entity = conversion.fill(Entity.embedded(), members, types, "");
    Keys keys = new Keys(file, options.kind != null || ownKind == null ? kind : ownKind, namespace);
    if (!keyColumns.isEmpty() && !keyColumns.equals(List.of(Query.KEY))) {
      List<@Nullable Object> values = new ArrayList<>();
      keyColumns.forEach(name -> values.add(entity.get(name)));
      return entity.withKey(keys.of(keyColumns, values));
    }
    return entity.withKey(key(members.get(Query.KEY), keys));
  }

  private Key key(@Nullable Object tree, Keys keys) {
    if (tree == null) {
      return keys.generated();
    } else if (tree instanceof List) {
      return keys.whole(conversion.key(tree, Query.KEY));
    }
    Declared declared = types.get(Query.KEY);
    Key whole = declared == null && tree instanceof String text ? Keys.spelledOut(text) : null;
    if (whole != null) {
      return keys.whole(whole);
    }
    Object id =
        declared == null
            ? conversion.natural(tree, Query.KEY)
            : conversion.as(declared.type(), tree, Query.KEY);
    return Keys.complete(keys.generated(), id, Query.KEY);
  }
}
