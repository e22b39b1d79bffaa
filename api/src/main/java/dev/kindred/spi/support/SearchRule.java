package dev.kindred.spi.support;

import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A rule by which a list property always holds the search tokens of some text properties.
 *
 * @param over the text properties
 */
public record SearchRule(String kind, String property, List<String> over) {
  /** Splits text into tokens. {@code kindred-patterns} provides it, as a service. */
  public interface Tokenizer {
    /** The entity with the rule's tokens. */
    Entity apply(SearchRule rule, Entity entity);
  }

  public SearchRule {
    over = List.copyOf(over);
    if (over.isEmpty() || over.contains(property)) {
      throw new InvalidInputException(
          "The search of " + kind + " needs text properties, and another for its tokens");
    }
    EntityLayout.checkName(property);
    over.forEach(EntityLayout::checkName);
  }

  /** What the rule of a kind with the given {@linkplain KindRule#name() name} says. */
  public static SearchRule parse(String kind, String name) {
    List<String> names = CompositeName.parse(name).parts().stream().map(String::valueOf).toList();
    return new SearchRule(kind, names.get(0), names.subList(1, names.size()));
  }

  public KindRule toRule() {
    return new KindRule(
        KindRule.Type.SEARCH,
        kind,
        CompositeName.of(Stream.concat(Stream.of(property), over.stream()).toArray()).toString());
  }

  /** The Java expression that declares it. */
  @Override
  public String toString() {
    return "KeywordSearch.on("
        + Text.quote(kind)
        + ", "
        + Text.quote(property)
        + ").over("
        + over.stream().map(Text::quote).collect(Collectors.joining(", "))
        + ")";
  }
}
