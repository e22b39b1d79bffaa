package dev.kindred.internal.schemafile;

import dev.kindred.Declaration;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.spi.support.SearchRule;
import dev.kindred.spi.support.TallyRule;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads {@code index.yaml} and Kindred's schema file. It walks the parser's nodes, so that no
 * object is constructed from the file, and a property called {@code on} or {@code 007} keeps its
 * name.
 */
public final class YamlSchemaReader {
  private final String file;

  private YamlSchemaReader(String file) {
    this.file = file;
  }

  public static Schema read(InputStream in, String file) {
    Node root;
    try {
      root = new Yaml().compose(new UnicodeReader(in));
    } catch (MarkedYAMLException e) {
      throw Fields.error(
          file, e.getProblemMark().getLine() + 1, "This is not valid YAML: " + e.getProblem(), e);
    } catch (YAMLException e) {
      boolean encoding = e.getCause() instanceof CharacterCodingException;
      throw Fields.error(file, 0, encoding ? "The text is not UTF-8" : e.getMessage(), e);
    }
    if (root == null) {
      throw Fields.error(file, 0, "It is empty. To declare no index, write \"indexes:\".", null);
    }
    return new YamlSchemaReader(file).schema(root);
  }

  private Schema schema(Node root) {
    Map<String, Node> fields =
        fields(
            root,
            "indexes",
            "version",
            "builtIn",
            "guarded",
            "shared",
            "tallies",
            "expiring",
            "feeds",
            "sharded",
            "searches",
            "application");
    String version = optional(fields, "version", YamlSchemaWriter.VERSION, text -> text);
    if (!version.equals(YamlSchemaWriter.VERSION)) {
      throw error(root, "Version " + Fields.shown(version) + " needs a newer Kindred");
    }
    List<Declaration> declarations = new ArrayList<>();
    for (Node node : items(fields.get("indexes"))) {
      Index index = index(node);
      if (!index.properties().isEmpty()) { // The ascending key alone needs no index.
        declarations.add(index);
      }
    }
    for (Node node : items(fields.get("builtIn"))) {
      Map<String, Node> builtIn = fields(node, "kind", "properties");
      String kind = scalar(required(node, builtIn, "kind"), text -> text);
      for (Node property : items(required(node, builtIn, "properties"))) {
        declarations.add(scalar(property, name -> Index.builtIn(kind, name)));
      }
    }
    items(fields.get("guarded")).forEach(kind -> declarations.add(scalar(kind, Schema::guarded)));
    items(fields.get("shared")).forEach(kind -> declarations.add(scalar(kind, Schema::shared)));
    items(fields.get("feeds")).forEach(feed -> declarations.add(feed(feed)));
    items(fields.get("expiring")).forEach(expiry -> declarations.add(expiry(expiry)));
    items(fields.get("tallies")).forEach(tally -> declarations.add(tally(tally)));
    items(fields.get("searches")).forEach(search -> declarations.add(search(search)));
    for (Node node : items(fields.get("sharded"))) {
      Map<String, Node> sharded = fields(node, "kind", "shards");
      int shards = scalar(required(node, sharded, "shards"), Fields::number);
      declarations.add(
          scalar(required(node, sharded, "kind"), kind -> Schema.sharded(kind, shards)));
    }
    return Fields.at(file, 0, () -> Schema.of(declarations));
  }

  private Schema feed(Node node) {
    Map<String, Node> fields = fields(node, "name", "kinds");
    String[] kinds = names(required(node, fields, "kinds")).toArray(String[]::new);
    return scalar(required(node, fields, "name"), name -> Schema.feed(name, kinds));
  }

  private Schema expiry(Node node) {
    Map<String, Node> fields = fields(node, "kind", "property");
    String property = scalar(required(node, fields, "property"), text -> text);
    return scalar(required(node, fields, "kind"), kind -> Schema.expiring(kind, property));
  }

  private KindRule tally(Node node) {
    Map<String, Node> fields = fields(node, "kind", "by", "having", "sums");
    List<String> by = names(fields.get("by"));
    List<String> having = names(fields.get("having"));
    List<String> sums = names(fields.get("sums"));
    return scalar(
        required(node, fields, "kind"), kind -> new TallyRule(kind, by, having, sums).toRule());
  }

  private KindRule search(Node node) {
    Map<String, Node> fields = fields(node, "kind", "property", "over");
    String property = scalar(required(node, fields, "property"), text -> text);
    List<String> over = names(required(node, fields, "over"));
    return scalar(
        required(node, fields, "kind"), kind -> new SearchRule(kind, property, over).toRule());
  }

  private List<String> names(@Nullable Node list) {
    return items(list).stream().map(name -> scalar(name, text -> text)).toList();
  }

  private Index index(Node node) {
    Map<String, Node> fields =
        fields(
            node,
            "kind",
            "ancestor",
            "properties",
            "shards",
            "eventual",
            "reversible",
            "unique",
            "carrying");
    Index index = scalar(required(node, fields, "kind"), Index::on);
    List<Node> properties = items(required(node, fields, "properties"));
    if (properties.isEmpty()) {
      throw error(node, "The index has no properties");
    }
    for (Node property : properties) {
      index = property(index, property);
    }
    if (fields.containsKey("carrying")) {
      index = index.carrying();
      for (Node name : items(fields.get("carrying"))) {
        index = scalar(name, index::carrying);
      }
    }
    Index plain = index;
    return Fields.at(
        file,
        line(node),
        () -> {
          Index result = plain.shards(optional(fields, "shards", 1, Fields::number));
          result = flag(fields, "ancestor") ? result.ancestor() : result;
          result = flag(fields, "eventual") ? result.eventual() : result;
          result = flag(fields, "unique") ? result.unique() : result;
          return flag(fields, "reversible") ? result.reversible() : result;
        });
  }

  private Index property(Index index, Node node) {
    Map<String, Node> fields = fields(node, "name", "direction", "equality", "type");
    String name = scalar(required(node, fields, "name"), text -> text);
    boolean equality = flag(fields, "equality");
    if (equality && fields.containsKey("direction")) {
      throw error(node, "A property of the equality part has no direction");
    }
    Index longer =
        Fields.at(
            file,
            line(node),
            () ->
                equality
                    ? index.equalTo(name)
                    : optional(
                        fields,
                        "direction",
                        index.asc(name),
                        direction -> Fields.sort(index, name, direction)));
    return optional(fields, "type", longer, type -> longer.typed(name, Fields.type(type)));
  }

  private Map<String, Node> fields(Node node, String... known) {
    if (!(node instanceof MappingNode mapping)) {
      throw error(node, "Expected fields such as \"" + known[0] + ":\"");
    }
    Map<String, Node> fields = new HashMap<>();
    for (NodeTuple tuple : mapping.getValue()) {
      String name =
          scalar(
              tuple.getKeyNode(),
              text -> {
                Fields.requireKnown(text, List.of(known));
                return text;
              });
      if (fields.put(name, tuple.getValueNode()) != null) {
        throw error(tuple.getKeyNode(), "The field " + name + " is given twice");
      }
    }
    return fields;
  }

  private List<Node> items(@Nullable Node node) {
    if (node == null || node.getTag().equals(Tag.NULL)) {
      return List.of();
    } else if (node instanceof SequenceNode sequence) {
      return sequence.getValue();
    }
    throw error(node, "Expected a list, each item of which starts with \"- \"");
  }

  private <T> T scalar(Node node, Function<String, T> meaning) {
    if (!(node instanceof ScalarNode scalar)) {
      throw error(node, "Expected a single value");
    }
    return Fields.at(file, line(node), () -> meaning.apply(scalar.getValue()));
  }

  private Node required(Node owner, Map<String, Node> fields, String name) {
    Node node = fields.get(name);
    if (node == null) {
      throw error(owner, "The field " + name + " is missing");
    }
    return node;
  }

  private <T> T optional(
      Map<String, Node> fields, String name, T otherwise, Function<String, T> meaning) {
    Node node = fields.get(name);
    return node == null ? otherwise : scalar(node, meaning);
  }

  private boolean flag(Map<String, Node> fields, String name) {
    return optional(fields, name, false, Fields::flag);
  }

  private InvalidInputException error(Node node, String problem) {
    return Fields.error(file, line(node), problem, null);
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
