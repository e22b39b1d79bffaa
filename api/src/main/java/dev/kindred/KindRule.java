package dev.kindred;

import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.FeedRecords;
import dev.kindred.spi.support.SearchRule;
import dev.kindred.spi.support.TallyRule;
import dev.kindred.spi.support.Text;
import java.util.List;
import java.util.Locale;

/**
 * A declaration that every write of a kind must follow, such as an {@linkplain Schema#expiring
 * expiry} or a {@linkplain Schema#feed feed}. Make one with those methods of {@link Schema}. The
 * store's catalog holds it, so it binds every process; one that is too old to know its type is
 * refused.
 *
 * @param name what the rule is about, which depends on its {@link Type}
 */
public record KindRule(Type type, String kind, String name) implements Declaration {
  /** What a rule asks for. */
  public enum Type {
    /** Its name is the number of shards. */
    SHARDS,

    /** Its name is that of the property which says when an entity ends. */
    EXPIRY,

    /** Get one from {@link Index#tally()}. */
    TALLY,

    /** Its name is that of the feed. */
    FEED,

    /** Its name is a {@link CompositeName} of the property for tokens, and then those with text. */
    SEARCH;

    /** The name in the catalog and in a schema file. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public KindRule {
    Key.incomplete(kind);
    if (type == Type.SHARDS && !name.matches("[1-9]|[1-5][0-9]|6[0-4]")) {
      throw new InvalidInputException("Kind " + kind + " can have 1 to 64 shards, not " + name);
    }
    if (type == Type.FEED) {
      FeedRecords.check(name, kind);
    } else if (type == Type.SEARCH) {
      SearchRule.parse(kind, name);
    } else if (type == Type.EXPIRY) {
      EntityLayout.checkName(name);
    } else if (type == Type.TALLY) {
      TallyRule.parse(kind, name);
    }
  }

  /**
   * The indexes on the library's own records that it needs. A schema with the rule has them too.
   */
  public List<Index> indexes() {
    return switch (type) {
      case SEARCH, SHARDS, EXPIRY, TALLY -> List.of();
      case FEED -> List.of(new FeedRecords(name, kind).index());
    };
  }

  /** The Java expression that declares it. */
  @Override
  public String toString() {
    return switch (type) {
      case SEARCH -> SearchRule.parse(kind, name).toString();
      case SHARDS -> "Schema.sharded(" + Text.quote(kind) + ", " + name + ")";
      case EXPIRY -> "Schema.expiring(" + Text.quote(kind) + ", " + Text.quote(name) + ")";
      case TALLY -> TallyRule.parse(kind, name).toString();
      case FEED -> "Schema.feed(" + Text.quote(name) + ", " + Text.quote(kind) + ")";
    };
  }
}
