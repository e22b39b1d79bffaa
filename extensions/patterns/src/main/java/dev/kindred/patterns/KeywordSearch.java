package dev.kindred.patterns;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.support.SearchRule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/**
 * Keyword search over one kind: a list property holds each entity's distinct tokens, and queries
 * are ordinary {@link Query} objects on it. There is no ranking and no phrase match. Thread-safe.
 *
 * <p>With {@link #over} in the schema, every writer makes the tokens. They are written atomically
 * with their entity, and a search is as consistent as any query.
 *
 * <p>It needs {@code org.apache.lucene:lucene-analysis-common} on the class path.
 */
public final class KeywordSearch {
  /** Distinct tokens of one entity. It leaves a hundred index entries for other indexes. */
  public static final int MAX_TOKENS = Limits.INDEX_ENTRIES - 100;

  /** Distinct tokens of one query. */
  public static final int MAX_QUERY_TOKENS = 64;

  private static final Analyzer WORDS = new WordAnalyzer();

  private final String kind;
  private final String property;
  private final Analyzer analyzer;

  private final boolean folds;

  private KeywordSearch(String kind, String property, Analyzer analyzer) {
    this.folds = analyzer instanceof WordAnalyzer;
    this.kind = kind;
    this.property = property;
    this.analyzer = analyzer;
  }

  /**
   * Search by Unicode words, whatever their case, accents and Unicode form, and by characters and
   * their pairs in CJK text.
   */
  public static KeywordSearch on(String kind, String property) {
    return on(kind, property, WORDS);
  }

  /** Search by the tokens of the caller's analyzer. Changing it means rewriting every entity. */
  public static KeywordSearch on(String kind, String property, Analyzer analyzer) {
    return new KeywordSearch(kind, property, analyzer);
  }

  /**
   * What to add to the schema: the {@link #index}, and a rule by which every write of the kind, by
   * any process, stores the tokens of these properties. {@link Store#applySchema()} gives them to
   * the entities stored before.
   *
   * @param textProperties each holds a string, a list of them or null, or is absent
   * @throws InvalidInputException with an analyzer of the caller's, which other processes would
   *     lack
   */
  public Schema over(String... textProperties) {
    if (!folds) {
      throw new InvalidInputException(
          "The store can keep only the tokens of the default analyzer. With your own, add index() to the schema, and call withTokens on every write.");
    }
    return Schema.of(index(), new SearchRule(kind, property, List.of(textProperties)).toRule());
  }

  /** The index alone, for an application that stores the tokens itself. */
  public Index index() {
    return Index.on(kind).asc(property);
  }

  /**
   * The tokens to store in the property for these texts.
   *
   * @throws LimitExceededException past {@link #MAX_TOKENS}, rather than index part of the text
   */
  public List<String> tokens(String... texts) {
    Set<String> tokens = new LinkedHashSet<>();
    for (String text : texts) {
      tokens.addAll(analyzed(text));
      checkCount(tokens, MAX_TOKENS, "text of a " + kind);
    }
    // Words stay as they were written too, which is how the first release looks for them.
    for (int i = 0; folds && i < texts.length; i++) {
      for (String word : analyzed(WordForms.composed(texts[i]))) {
        Stream.of(WordForms.folded(word), word)
            .takeWhile(form -> tokens.size() < MAX_TOKENS)
            .forEach(tokens::add);
      }
    }
    return List.copyOf(tokens);
  }

  /** The entity with the tokens of its text properties: strings, lists of them, null or absent. */
  public Entity withTokens(Entity entity, String... textProperties) {
    List<String> texts = new ArrayList<>();
    for (String name : textProperties) {
      if (entity.get(name) instanceof List) {
        entity.getList(name, String.class).stream().filter(Objects::nonNull).forEach(texts::add);
      } else if (entity.get(name) != null) {
        texts.add(entity.getString(name));
      }
    }
    return entity.toBuilder().set(property, tokens(texts.toArray(String[]::new)), false).build();
  }

  /** The entities that have every token of the text, in key order. */
  public Query allTerms(String text) {
    return anyOf(spellings(text).stream().map(this::having).toList());
  }

  /**
   * As {@link #allTerms}, but the last token need only begin one of the entity's. One token alone
   * gives results in token order, and must have any accents that were typed; with more, the prefix
   * is tested under the query's scan budget.
   */
  public Query prefix(String text) {
    List<List<String>> spellings = spellings(text);
    if (spellings.get(0).size() > 1) {
      return anyOf(spellings.stream().map(this::havingAllButTheEnd).toList());
    }
    // An entity lies under each of its spellings, so only one range of tokens can list it once.
    String typed = spellings.get(0).get(0);
    String composed = folds ? WordForms.composed(typed) : typed;
    Query query = Query.of(kind).startsWith(property, composed);
    return composed.equals(typed)
        ? query
        : Query.union(
            query,
            Query.of(kind).startsWith(property, typed).filter(entity -> !begins(entity, composed)));
  }

  private Query havingAllButTheEnd(List<String> tokens) {
    String last = tokens.get(tokens.size() - 1);
    List<String> whole = tokens.subList(0, tokens.size() - 1);
    return whole.isEmpty() || whole.contains(last)
        ? having(tokens)
        : having(whole).filter(entity -> begins(entity, last));
  }

  private boolean begins(Entity entity, String prefix) {
    return entity.getList(property).stream()
        .anyMatch(token -> token instanceof String word && word.startsWith(prefix));
  }

  private static Query anyOf(List<Query> queries) {
    return queries.size() == 1 ? queries.get(0) : Query.union(queries);
  }

  private Query having(List<String> tokens) {
    Query query = Query.of(kind);
    // The longest token is likely the rarest, and a merge starts with the first.
    for (String token :
        tokens.stream()
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList()) {
      query = query.eq(property, token);
    }
    return query;
  }

  /**
   * The tokens of a search text as typed, and then in each other form in which they may be stored.
   */
  private List<List<String>> spellings(String text) {
    List<String> typed = analyzed(text);
    if (typed.isEmpty()) {
      throw new InvalidQueryException("The search text has no word to look for");
    }
    checkCount(Set.copyOf(typed), MAX_QUERY_TOKENS, "search text");
    if (!folds) {
      return List.of(typed);
    }
    List<String> composed = analyzed(WordForms.composed(text));
    // The first release stored only what was written. Decomposed CJK text splits in other places.
    List<String> decomposed =
        composed.stream()
            .map(word -> WordForms.folded(word).equals(word) ? word : WordForms.decomposed(word))
            .toList();
    return Stream.of(typed, composed, composed.stream().map(WordForms::folded).toList(), decomposed)
        .distinct()
        .toList();
  }

  private static void checkCount(Set<String> tokens, int limit, String what) {
    if (tokens.size() > limit) {
      throw new LimitExceededException(
          "The "
              + what
              + " has more than "
              + limit
              + " distinct tokens. Shorten it, or split it over several entities.");
    }
  }

  private List<String> analyzed(String text) {
    List<String> tokens = new ArrayList<>();
    try (TokenStream stream = analyzer.tokenStream(property, text)) {
      CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
      stream.reset();
      while (stream.incrementToken()) {
        tokens.add(term.toString());
      }
      stream.end();
      return tokens;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
