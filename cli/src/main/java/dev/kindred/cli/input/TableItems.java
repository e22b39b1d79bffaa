package dev.kindred.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.cli.input.Mapping.Rule;
import dev.kindred.cli.input.Mapping.Step;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Text;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns the items of a live table, in DynamoDB's JSON, into entities. There is no first pass, so
 * the types of numbers are decided on the way: see {@link #retypings}. Not thread-safe.
 */
public final class TableItems {
  /** Few enough for the surveys to fit in the bookmark. */
  private static final int MAX_PATHS = 5_000;

  private final Map<String, NumberSurvey> surveys = new TreeMap<>();
  private final MappedRows rows;
  private final List<String> key;
  private final String description;
  private final String namespace;

  /** The key has the names of the table's partition key and of any sort key. */
  public TableItems(ImportOptions options, String namespace, String table, List<String> key)
      throws IOException {
    Mapping given = options.readMapping();
    if (!options.key.isEmpty() && !Set.copyOf(options.key).equals(Set.copyOf(key))) {
      throw new InvalidInputException(
          "--key must name the table's own key, " + key + ". Leave it out, or use --mapping.");
    }
    Step whole =
        new Step(
            options.kind == null ? table : options.kind, options.key.isEmpty() ? key : options.key);
    Mapping mapping =
        given != null
            ? given
            : new Mapping(
                List.of(
                    new Rule(
                        Map.of(),
                        List.of(whole),
                        Map.of(),
                        Set.of(),
                        new TreeMap<>(options.statedTypes(List.of())))),
                Schema.of());
    int share = Math.max(100, MAX_PATHS / mapping.rules().size());
    this.rows =
        new MappedRows(
            mapping,
            options,
            namespace,
            kind -> surveys.computeIfAbsent(kind, unused -> new NumberSurvey(share)));
    this.key = key;
    this.namespace = namespace;
    this.description = Arrays.asList(mapping.rules(), options.zone, options.dates).toString();
    rows.requireKeyedBy(Set.copyOf(key));
  }

  /** The same for two runs that give each item the same entity. */
  public String fingerprint() {
    return Text.digest(description.getBytes(UTF_8));
  }

  /** The kinds that items become. */
  public Set<KindName> kinds() {
    return surveys.keySet().stream()
        .map(kind -> new KindName(namespace, kind))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** The indexes of the mapping file. */
  public Schema schema() {
    return rows.schema();
  }

  /** The key attributes of an item. */
  public Map<String, ?> keyAttributes(Map<String, ?> item) {
    Map<String, ?> attributes = new TreeMap<>(item);
    attributes.keySet().retainAll(key);
    return attributes;
  }

  /** Takes in the numbers of an item. That comes before it is converted. */
  public void see(Map<String, ?> item) {
    try {
      rows.seeRow(0, DynamoItems.members(item, ""));
    } catch (StoreException ignored) {
      // Converting it reports that.
    }
  }

  /** Fails if the items seen so far spell an attribute otherwise than the mapping does. */
  public void requireSpelling() {
    rows.requireSpelling();
  }

  /** The attributes that the mapping drops, renames or types, and that no item seen so far has. */
  public Set<String> unmetNames() {
    return rows.unmetNames();
  }

  /** How often {@link #see} has changed the type of numbers that may have been converted. */
  public long retypings() {
    return surveys.values().stream().mapToLong(NumberSurvey::changes).sum();
  }

  /** The entity of an item, or null if the mapping leaves it out. */
  public @Nullable Entity entity(Map<String, ?> item) {
    return rows.entityOf(DynamoItems.members(item, ""));
  }

  /** The key for an item's key attributes, or null if no entity can have come from them. */
  public @Nullable Key key(Map<?, ?> attributes) {
    try {
      return rows.keyOf(DynamoItems.members(attributes, ""));
    } catch (InvalidInputException e) {
      return null;
    }
  }

  /** The types of the numbers so far, for {@link #restore}. */
  public List<Entity> saved() {
    return surveys.values().stream().map(NumberSurvey::saved).toList();
  }

  /** Goes on from a run with the same {@link #fingerprint}. */
  public void restore(List<Entity> saved) {
    Iterator<Entity> each = saved.iterator();
    surveys.values().forEach(survey -> survey.restore(each.next()));
  }
}
