package dev.kindred.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.InvalidInputException;
import dev.kindred.spi.support.Text;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A store URL: {@code scheme:location?name=value&name=value}. Only parameters are percent-decoded.
 *
 * @param location what follows the colon, without a leading {@code //}
 */
public record StoreUrl(String scheme, String location, Map<String, String> parameters) {
  private static final Pattern FORM =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]{0,31}):(?://)?([^?]*)(?:\\?(.*))?");

  private static final Pattern SECRET = Pattern.compile("(?i)pass|pwd|secret|token|key|credential");

  public static StoreUrl parse(String url) {
    var parts = FORM.matcher(url);
    if (url.length() > 8192 || !parts.matches()) {
      throw new InvalidInputException(
          "Malformed store URL "
              + Text.quote(Text.abbreviate(url.replaceFirst("(?s)([:=]).+", "$1...")))
              + ": it must be one line, and start with a scheme, as in mem: or datastore://PROJECT");
    }
    Map<String, String> parameters = new TreeMap<>();
    StoreUrl parsed =
        new StoreUrl(
            parts.group(1).toLowerCase(Locale.ROOT),
            parts.group(2),
            Collections.unmodifiableMap(parameters));
    String query = parts.group(3);
    for (String pair : query == null || query.isEmpty() ? new String[0] : query.split("&", -1)) {
      String[] sides = pair.split("=", 2);
      // An unescaped sign in a password makes the rest of it look like a parameter.
      if (sides[0].contains("@")
          || (sides.length < 2 && parameters.keySet().stream().anyMatch(SECRET.asPredicate()))) {
        throw parsed.malformed("each parameter must be name=value, with % escapes in a password");
      }
      try {
        if (sides.length < 2
            || parameters.put(sides[0], URLDecoder.decode(sides[1], UTF_8)) != null) {
          throw parsed.malformed(
              "the parameter " + Text.quote(sides[0]) + " must appear once, as name=value");
        }
      } catch (IllegalArgumentException e) {
        throw parsed.malformed("the parameter " + Text.quote(sides[0]) + " has a broken % escape");
      }
    }
    return parsed;
  }

  /**
   * A URL as it may be shown or stored: without the password before its host, or the parameters
   * that hold secrets. The same goes for the URLs in its parameters.
   */
  public static String withoutSecrets(String url) {
    String[] parts = url.replaceFirst("(://[^/:@?]*):[^/?]*@", "$1@").split("\\?", 2);
    StringJoiner kept = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String pair : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
      String[] sides = pair.split("=", 2);
      if (sides.length == 2 && !SECRET.matcher(sides[0]).find()) {
        // A malformed URL is shown too, so a broken escape stands for itself.
        String value = URLDecoder.decode(sides[1].replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
        String shown = withoutSecrets(value);
        kept.add(shown.equals(value) ? pair : sides[0] + "=" + URLEncoder.encode(shown, UTF_8));
      }
    }
    return parts[0] + kept;
  }

  /** The location's parts between slashes, of which there must be {@code min} to {@code max}. */
  public List<String> segments(int min, int max, String expectedForm) {
    List<String> segments = location.isEmpty() ? List.of() : List.of(location.split("/", -1));
    if (segments.size() < min || segments.size() > max || segments.contains("")) {
      throw malformed("expected " + expectedForm);
    }
    return segments;
  }

  /** Refuses any other parameter, so that a misspelt {@code endpoint} never reaches a cloud. */
  public StoreUrl allowOnly(String... names) {
    for (String name : parameters.keySet()) {
      if (!List.of(names).contains(name)) {
        throw malformed("unknown parameter " + Text.quote(name) + "; it takes " + List.of(names));
      }
    }
    return this;
  }

  public Optional<String> parameter(String name) {
    return Optional.ofNullable(parameters.get(name));
  }

  /** The emulator's {@code HOST:PORT} from the {@code endpoint} parameter. */
  public Optional<String> endpoint() {
    Optional<String> endpoint = parameter("endpoint");
    if (endpoint.isPresent()
        && !endpoint.get().matches("([\\w.-]+|\\[[0-9A-Fa-f:]+]):[0-9]{1,5}")) {
      throw malformed("the endpoint must be HOST:PORT");
    }
    return endpoint;
  }

  /** Leaves out the parameters' values, and any password. */
  @Override
  public String toString() {
    return withoutSecrets(scheme + "://" + location) + " with " + parameters.keySet();
  }

  /** The error to throw for this URL. */
  public InvalidInputException malformed(String problem) {
    return new InvalidInputException("Malformed " + scheme + " store URL: " + problem);
  }
}
