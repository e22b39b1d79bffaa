package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The form of an attribute's text, such as {@code ORDER#{day}#{id}}. Each name in braces captures
 * text that is not empty, up to the first place where what follows it is found.
 *
 * @param literals the text before, between and after the names
 */
record Template(List<String> literals, List<String> names) {
  private static final Pattern NAME = Pattern.compile("\\{(\\w+)}");

  static Template parse(String text) {
    List<String> literals = List.of(NAME.split(text, -1));
    List<String> names = NAME.matcher(text).results().map(name -> name.group(1)).toList();
    if (names.size() > 1 && literals.subList(1, names.size()).contains("")) {
      throw new InvalidInputException(text + " needs some text between its names in braces");
    }
    return new Template(literals, names);
  }

  /** Whether the text has this form. A name that is already captured must get the same text. */
  boolean match(String text, Map<String, String> captured) {
    int at = literals.get(0).length();
    if (!text.startsWith(literals.get(0))) {
      return false;
    }
    for (int i = 0; i < names.size(); i++) {
      String after = literals.get(i + 1);
      int end =
          i + 1 == names.size() ? text.length() - after.length() : text.indexOf(after, at + 1);
      if (end <= at || !text.startsWith(after, end)) {
        return false;
      }
      String part = text.substring(at, end);
      if (!captured.computeIfAbsent(names.get(i), name -> part).equals(part)) {
        return false;
      }
      at = end + after.length();
    }
    return at == text.length();
  }
}
