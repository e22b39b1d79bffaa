package dev.kindred.internal.mapping;

import dev.kindred.internal.mapping.Codec.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists the ways in which an entity that an older class saved can differ from what the class saves
 * today. Each is a gap. If {@code mail} was renamed from {@code email}, an old entity loads with a
 * mail, but an index on {@code mail} does not hold it until it is saved again. Immutable.
 */
final class Forms {
  private static final int MAX_PATHS = 1_000;

  /** Stands for any key of a map in a path. */
  static final String ANY_KEY = "*";

  /**
   * One such way.
   *
   * @param field the stored names of the fields that lead to a value, whatever maps lie between
   * @param what tells it from the others of that field, in the record of what has been resaved
   */
  record Gap(String field, String what) {
    String text() {
      return field + "\n" + what;
    }
  }

  private final ObjectCodec root;

  /** The paths to the fields of the class, without going round a class that holds itself. */
  final Set<String> paths = new LinkedHashSet<>();

  /** The current path for each that a renamed field had. */
  final Map<String, String> renamed = new HashMap<>();

  /** Whether any field loads from a name or a form that it no longer saves. */
  final boolean hasFormer;

  Forms(ObjectCodec root) {
    this.root = root;
    collect(root, "", List.of(), List.of());
    hasFormer = paths.stream().anyMatch(path -> !former(path).isEmpty());
  }

  private void collect(Codec codec, String prefix, List<String> formerPrefixes, List<Codec> above) {
    Codec contents = codec.contents();
    if (contents != null) {
      collect(
          contents,
          codec instanceof MapCodec ? prefix + ANY_KEY + "." : prefix,
          formerPrefixes,
          above);
    } else if (codec instanceof ObjectCodec object && !above.contains(codec)) {
      List<Codec> within = Stream.concat(above.stream(), Stream.of(codec)).toList();
      paths.add(prefix + object.typeProperty());
      for (Shape shape : object.shapes()) {
        for (Slot slot : shape.properties.slots) {
          if (paths.size() < MAX_PATHS) {
            List<String> former = new ArrayList<>();
            slot.formerNames.forEach(name -> former.add(prefix + name));
            formerPrefixes.forEach(old -> former.add(old + slot.name));
            former.forEach(old -> renamed.put(old, prefix + slot.name));
            paths.add(prefix + slot.name);
            collect(
                slot.codec,
                prefix + slot.name + ".",
                former.stream().map(old -> old + ".").toList(),
                within);
          }
        }
      }
    }
  }

  /**
   * The gaps that show in the class itself: former names and forms, and twins that old entities
   * lack.
   */
  Set<Gap> former(String path) {
    Set<Gap> gaps = new HashSet<>();
    for (Target target : targets(path)) {
      Stream.of(
              target.slots().stream()
                  .flatMap(slot -> slot.formerNames.stream())
                  .map(name -> "was " + name),
              target.codec().formerForms().stream().map(form -> "held " + form),
              Stream.ofNullable(target.isTwin() ? "derived" : null))
          .flatMap(each -> each)
          .forEach(what -> gaps.add(new Gap(field(target), what)));
    }
    return gaps;
  }

  /** The gaps that do not show in the class: the field may be new, or have had another type. */
  Set<Gap> unannounced(String path) {
    return targets(path).stream()
        .map(target -> new Gap(field(target), "is " + target.codec().storedType()))
        .collect(Collectors.toSet());
  }

  Set<Gap> all(String path) {
    Set<Gap> gaps = former(path);
    gaps.addAll(unannounced(path));
    return gaps;
  }

  private List<Target> targets(String path) {
    List<Target> targets = new ArrayList<>();
    root.resolve(path, true, targets);
    return targets;
  }

  private static String field(Target target) {
    return target.slots().stream().map(slot -> slot.name).collect(Collectors.joining("."));
  }
}
