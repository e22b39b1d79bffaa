package dev.kindred.cli.input;

import dev.kindred.cli.files.RowReader;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/** Reads YAML one value at a time, so that a long list of entities is never in memory whole. */
final class YamlTree {
  private static final int MAX_DEPTH = 100;
  private static final long MAX_NODES = 1_000_000;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final String CORE = "tag:yaml.org,2002:";

  /** A value with its size and depth once aliases are expanded. */
  private record Anchor(@Nullable Object tree, long nodes, int height) {}

  private final TextFile file;
  private final RowReader text;
  private final ParserImpl events;
  private final Map<String, Anchor> anchors = new HashMap<>();
  private long nodes;
  private int deepest;

  private YamlTree(TextFile file, RowReader text) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    this.file = file;
    this.text = text;
    this.events = new ParserImpl(new StreamReader(text), options);
  }

  /** Lets a reader take the documents of a file. */
  static void parse(TextFile file, Consumer<YamlTree> reader) throws IOException {
    try (RowReader text = file.read()) {
      YamlTree in = new YamlTree(file, text);
      in.accept(Event.ID.StreamStart);
      reader.accept(in);
    } catch (MarkedYAMLException e) {
      throw file.error(e.getProblemMark().getLine() + 1L, "not valid YAML: " + e.getProblem());
    } catch (YAMLException e) {
      throw file.unreadable(e);
    }
  }

  /** Passes the event if it comes next. */
  boolean accept(Event.ID event) {
    boolean found = events.checkEvent(event);
    if (found) {
      events.getEvent();
    }
    return found;
  }

  long line() {
    return events.peekEvent().getStartMark().getLine() + 1L;
  }

  /** The next value, whole. */
  @Nullable Object next() {
    nodes = 0;
    Object tree = read(0);
    text.passed(line());
    return tree;
  }

  private @Nullable Object read(int depth) {
    long line = line();
    long nodesBefore = nodes;
    int deepestBefore = deepest;
    NodeEvent event = (NodeEvent) events.getEvent();
    if (event instanceof AliasEvent) {
      Anchor anchor = anchors.get(event.getAnchor());
      if (anchor == null) {
        throw file.error(line, "the alias *" + event.getAnchor() + " has no anchor before it");
      }
      grow(anchor.nodes, depth + anchor.height, line);
      return anchor.tree;
    }
    deepest = 0;
    grow(1, depth, line);
    Object tree =
        event instanceof ScalarEvent scalar
            ? scalar(scalar, line)
            : event.is(Event.ID.SequenceStart) ? list(depth) : map(depth);
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), new Anchor(tree, nodes - nodesBefore, deepest - depth));
    }
    deepest = Math.max(deepest, deepestBefore);
    return tree;
  }

  private void grow(long more, int depth, long line) {
    nodes += more;
    deepest = Math.max(deepest, depth);
    if (nodes > MAX_NODES || depth > MAX_DEPTH) {
      throw file.error(line, "the value is larger or more deeply nested than any entity can be");
    }
  }

  private @Nullable Object scalar(ScalarEvent event, long line) {
    String tag =
        event.getTag() == null ? (event.isPlain() ? "" : "str") : event.getTag().replace(CORE, "");
    return switch (tag) {
      case "str", "!" -> event.getValue();
      case "binary" -> Map.of("__blob__", event.getValue());
      case "float" -> Map.of("__float__", event.getValue());
      case "", "int", "bool", "null", "timestamp" ->
          NULLS.contains(event.getValue()) ? null : new Bare(event.getValue());
      default -> throw file.error(line, "the tag " + tag + " is not known");
    };
  }

  private List<@Nullable Object> list(int depth) {
    List<@Nullable Object> elements = new ArrayList<>();
    while (!accept(Event.ID.SequenceEnd)) {
      elements.add(read(depth + 1));
    }
    return elements;
  }

  private Map<String, @Nullable Object> map(int depth) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    Set<String> own = new HashSet<>();
    while (!accept(Event.ID.MappingEnd)) {
      long line = line();
      if (!(events.getEvent() instanceof ScalarEvent key)) {
        throw file.error(line, "a name must be plain text");
      }
      Object value = read(depth + 1);
      if (key.isPlain() && key.getValue().equals("<<")) {
        for (Object merged :
            value instanceof List<?> list ? list : Collections.singletonList(value)) {
          if (!(merged instanceof Map<?, ?> map)) {
            throw file.error(line, "<< takes a mapping or a list of them");
          }
          map.forEach(
              (name, inherited) -> {
                if (!members.containsKey(name.toString())) {
                  members.put(name.toString(), inherited);
                }
              });
        }
      } else if (own.add(key.getValue())) {
        members.put(key.getValue(), value);
      } else {
        throw file.error(line, key.getValue() + " appears twice");
      }
    }
    return members;
  }
}
