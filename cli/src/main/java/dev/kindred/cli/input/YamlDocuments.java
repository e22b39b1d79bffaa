package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.events.Event;

/** dsio's YAML, with {@code scheme}, {@code default} and {@code entities}, or a plain list. */
final class YamlDocuments implements Documents {
  private static final Set<String> SCHEME_FIELDS =
      Set.of("kind", "namespace", "key", "properties", "time-format", "time-locale");

  private final TextFile file;
  private final Map<String, Map<?, ?>> sections = new HashMap<>();

  private boolean isDsio;

  YamlDocuments(TextFile file) {
    this.file = file;
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    sections.clear();
    YamlTree.parse(
        file,
        in -> {
          for (boolean seen = false;
              in.accept(Event.ID.DocumentStart);
              in.accept(Event.ID.DocumentEnd)) {
            long line = in.line();
            if (in.accept(Event.ID.MappingStart)) {
              if (seen) {
                throw file.error(
                    line, "a second document starts here. Put it in a file of its own.");
              }
              seen = true;
              isDsio = true;
              sections(in, visitor);
            } else {
              rows(in, visitor);
            }
          }
        });
  }

  private void sections(YamlTree in, Visitor visitor) {
    while (!in.accept(Event.ID.MappingEnd)) {
      long line = in.line();
      String name = String.valueOf(in.next()).toLowerCase(Locale.ROOT);
      if (name.equals("entities")) {
        rows(in, visitor);
      } else if (name.equals("scheme") || name.equals("default")) {
        Object section = in.next();
        if (section != null
            && !(section instanceof Map<?, ?> map && sections.put(name, map) == null)) {
          throw file.error(line, name + " must be a mapping, and appear once");
        }
      } else {
        throw file.error(
            line,
            "expected scheme, default or entities, not "
                + name
                + (name.equals("indexes") ? ". For a file of indexes, use schema apply." : ""));
      }
    }
  }

  private void rows(YamlTree in, Visitor visitor) {
    long start = in.line();
    if (!in.accept(Event.ID.SequenceStart)) {
      if (in.next() != null) {
        throw file.error(start, "expected a list of entities");
      }
      return;
    }
    while (!in.accept(Event.ID.SequenceEnd)) {
      long line = in.line();
      Object tree = in.next();
      visitor.row(line, null, tree);
    }
  }

  @Override
  public @Nullable Object plain(@Nullable Object tree) {
    return tree;
  }

  /** Reads the whole file, since the scheme may follow the rows. */
  @Override
  public Scheme scheme() throws IOException {
    forEach((line, kind, tree) -> {});
    Map<String, @Nullable Object> fields = new HashMap<>();
    sections
        .getOrDefault("scheme", Map.of())
        .forEach((name, value) -> fields.put(name.toString().toLowerCase(Locale.ROOT), value));
    for (String name : fields.keySet()) {
      if (!SCHEME_FIELDS.contains(name)) {
        throw new InvalidInputException(
            file.name()
                + ": the scheme has "
                + name
                + ", but takes only "
                + new TreeSet<>(SCHEME_FIELDS));
      }
    }
    Map<String, Declared> types = new HashMap<>();
    if (fields.get("properties") instanceof Map<?, ?> properties) {
      properties.forEach(
          (name, type) -> {
            String text =
                type instanceof List<?> parts
                    ? parts.stream().map(String::valueOf).collect(Collectors.joining(":"))
                    : String.valueOf(type);
            types.put(name.toString(), Declared.parse(text, name.toString()));
          });
    } else if (fields.get("properties") != null) {
      throw new InvalidInputException(
          file.name() + ": the scheme's properties must map each name to a type");
    }
    Function<String, @Nullable String> field = name -> Objects.toString(fields.get(name), null);
    return new Scheme(
        field.apply("kind"),
        field.apply("namespace"),
        field.apply("key"),
        zone(field.apply("time-locale")),
        isDsio ? new DsioTimes(Objects.toString(fields.get("time-format"), "")) : null,
        types,
        sections.getOrDefault("default", Map.of()));
  }

  private @Nullable ZoneId zone(@Nullable String name) {
    try {
      return name == null ? null : ZoneId.of(name);
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          file.name() + ": the time-locale " + name + " is not a zone such as Europe/Oslo", e);
    }
  }
}
