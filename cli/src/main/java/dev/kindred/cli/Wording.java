package dev.kindred.cli;

import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the library's advice, which names Java methods, in terms of commands. */
final class Wording {
  private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern INDEX =
      Pattern.compile(
          "Index\\.on\\((" + QUOTED + ")\\)((?:\\.\\w+\\((?:" + QUOTED + "|[^\"()])*+\\))*+)");
  private static final Pattern CALL =
      Pattern.compile("\\.(\\w+)\\(((?:" + QUOTED + "|[^\"()])*+)\\)");
  private static final String CREATE = "import, put, restore, index build or schema apply";

  /** Patterns and what replaces them, the more particular first. */
  private static final List<Map.Entry<String, String>> PHRASES =
      List.of(
          Map.entry(
              "create it with applySchema\\(\\)|call applySchema\\(\\) to create it",
              "create it with " + CREATE),
          Map.entry(
              "call applySchema\\(\\) to create the tables", "create the tables with " + CREATE),
          Map.entry("Call applySchema\\(\\) again", "Run the command again"),
          Map.entry("call applySchema\\(\\) again", "run the command again"),
          Map.entry(
              "Call applySchema\\(\\) in a process that may write, or set StoreOptions\\.cursorSecret",
              "Run kindred schema apply with the right to write"),
          Map.entry(
              " Stores that must share cursors need the same StoreOptions\\.cursorSecret\\.", ""),
          Map.entry(
              "Call admin\\(\\)\\.upgrade\\(\\) once, or run kindred upgrade",
              "Run kindred upgrade once"),
          Map.entry("applySchema\\(\\) builds it", "kindred index build finishes it"),
          Map.entry("Call (?=applySchema|admin\\(\\))", "Run "),
          Map.entry("call (?=applySchema|admin\\(\\))", "run "),
          Map.entry("applySchema\\(\\)", "kindred schema apply"),
          Map.entry("admin\\(\\)\\.upgrade\\(\\)", "kindred upgrade"),
          Map.entry("(admin\\(\\)\\.)?\\bscrub\\(\\)", "kindred index scrub"),
          Map.entry(
              "Merge one query for each alternative with unionOver.*?, or use startsWith for a prefix",
              "Run one query for each alternative, or use a range for a prefix"),
          Map.entry("without eventual\\(\\)", "without --eventual"),
          Map.entry("; see results\\(\\)", ""),
          Map.entry("; see the cause", "; pass --debug for the cause"),
          Map.entry("KindGroup\\.all\\(\\)", "a move without --group"),
          Map.entry("Schema\\.(feed|expiring|sharded|guarded|shared)\\(", "the schema's $1 ("));

  private Wording() {}

  static String ofCommands(String message) {
    if (!message.contains("(")
        && !message.contains("; see the cause")
        && !message.contains("StoreOptions")) {
      return message;
    }
    String text =
        INDEX.matcher(message).replaceAll(index -> Matcher.quoteReplacement(index(index)));
    for (Map.Entry<String, String> phrase : PHRASES) {
      text = text.replaceAll(phrase.getKey(), phrase.getValue());
    }
    return text;
  }

  /** An index's Java expression as the options of {@code index build}. */
  private static String index(MatchResult index) {
    StringBuilder out = new StringBuilder("index " + unquoted(index.group(1)));
    for (MatchResult call : CALL.matcher(index.group(2)).results().toList()) {
      List<String> names =
          Pattern.compile(QUOTED)
              .matcher(call.group(2))
              .results()
              .map(name -> unquoted(name.group()))
              .toList();
      switch (call.group(1)) {
        case "equalTo" -> names.forEach(name -> out.append(" --eq=").append(name));
        case "asc" -> names.forEach(name -> out.append(" --sort=").append(name));
        case "desc" -> names.forEach(name -> out.append(" --sort=").append(name).append(":desc"));
        case "ancestor", "eventual", "unique" -> out.append(" --").append(call.group(1));
        case "tally" -> {}
        default ->
            out.append(
                " ("
                    + (call.group(1) + " " + call.group(2).replace("ValueType.", "")).strip()
                    + ")");
      }
    }
    return out.toString();
  }

  private static String unquoted(String quoted) {
    return quoted.matches("\"[\\w.-]+\"") ? quoted.substring(1, quoted.length() - 1) : quoted;
  }
}
