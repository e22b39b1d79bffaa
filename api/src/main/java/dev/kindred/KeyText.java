package dev.kindred;

import dev.kindred.spi.support.Text;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text form of a key: {@code [namespace@]Kind:id/Kind:"name"}, with {@code ?} for no id. */
final class KeyText {
  private static final Pattern PLAIN_KIND = Pattern.compile("[^\"/:@\\\\\\s]+");
  private static final Pattern NAMESPACE = Pattern.compile("[0-9A-Za-z._-]+@");
  private static final Pattern ID = Pattern.compile("-?[0-9]+");

  private final String text;
  private int at;

  private KeyText(String text) {
    this.text = text;
  }

  static String format(Key key) {
    StringJoiner out =
        new StringJoiner("/", key.namespace().isEmpty() ? "" : key.namespace() + "@", "");
    for (Key element : key.path()) {
      String kind = element.kind();
      String id = element.hasId() ? Long.toString(element.id()) : "?";
      out.add(
          (PLAIN_KIND.matcher(kind).matches() ? kind : Text.quote(kind))
              + ":"
              + (element.hasName() ? Text.quote(element.name()) : id));
    }
    return out.toString();
  }

  static Key parse(String text) {
    return new KeyText(text).key();
  }

  private Key key() {
    String prefix = match(NAMESPACE);
    Key key = element(null);
    if (prefix != null) {
      key = key.inNamespace(prefix.substring(0, prefix.length() - 1));
    }
    while (take('/')) {
      key = element(key);
    }
    if (at < text.length()) {
      throw expected("'/' or the end");
    }
    return key;
  }

  private Key element(@Nullable Key parent) {
    String kind = take('"') ? restOfQuoted() : match(PLAIN_KIND);
    if (kind == null) {
      throw expected("a kind");
    }
    if (!take(':')) {
      throw expected("':'");
    }
    Key key = parent == null ? Key.incomplete(kind) : parent.incompleteChild(kind);
    if (take('?')) {
      return key;
    }
    if (take('"')) {
      return key.withName(restOfQuoted());
    }
    try {
      return key.withId(Long.parseLong(match(ID)));
    } catch (NumberFormatException e) {
      throw expected("a 64-bit id or a name in double quotes");
    }
  }

  private String restOfQuoted() {
    StringBuilder out = new StringBuilder();
    while (!take('"')) {
      take('\\');
      if (at == text.length()) {
        throw expected("a closing quote");
      }
      out.append(text.charAt(at++));
    }
    return out.toString();
  }

  private boolean take(char c) {
    boolean found = at < text.length() && text.charAt(at) == c;
    at += found ? 1 : 0;
    return found;
  }

  private @Nullable String match(Pattern pattern) {
    var matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher.group();
  }

  private InvalidInputException expected(String what) {
    return new InvalidInputException(
        "Malformed key "
            + Text.abbreviate(text)
            + ": expected "
            + what
            + " at column "
            + (at + 1)
            + ". A key looks like Customer:\"ann\"/Order:7");
  }
}
