package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a kind from one key up to another. A null end is open.
 *
 * @param inclusive whether {@code from} itself is in the range
 * @param through whether {@code until} itself is in the range
 * @param cursor where a source that does not read in key order resumes; else null
 */
public record KeyRange(
    KindName kind,
    @Nullable Key from,
    boolean inclusive,
    @Nullable Key until,
    boolean through,
    @Nullable String cursor) {
  /** A whole kind. */
  public static KeyRange of(KindName kind) {
    return new KeyRange(kind, null, true, null, false, null);
  }

  /** The part from a key on. */
  public KeyRange startingAt(Key key) {
    return new KeyRange(kind, key, true, until, through, null);
  }

  /** The part past a key. */
  public KeyRange after(Key key) {
    return new KeyRange(kind, key, false, until, through, null);
  }

  /** The part before a key; with null, up to the end of the kind. */
  public KeyRange before(@Nullable Key key) {
    return new KeyRange(kind, from, inclusive, key, false, null);
  }

  /** The part up to and including a key. */
  KeyRange upTo(Key key) {
    return new KeyRange(kind, from, inclusive, key, true, null);
  }

  /** This range, cut at those of the ascending keys that lie inside it. */
  List<KeyRange> cutAt(List<Key> cuts) {
    List<KeyRange> parts = new ArrayList<>();
    KeyRange rest = this;
    for (Key cut : cuts) {
      if (rest.contains(cut) && !cut.equals(rest.from())) {
        parts.add(rest.before(cut));
        rest = rest.startingAt(cut);
      }
    }
    parts.add(rest);
    return parts;
  }

  /** This range, to be resumed at a source's own cursor. */
  public KeyRange at(String cursor) {
    return new KeyRange(kind, from, inclusive, until, through, cursor);
  }

  public boolean contains(Key key) {
    return (from == null || key.compareTo(from) >= (inclusive ? 0 : 1))
        && (until == null || key.compareTo(until) < (through ? 1 : 0));
  }

  /** The bounds of a scan. */
  public Range.Bounds bounds() {
    return new Range.Bounds(
        from == null ? null : new Range.Bound(from, inclusive),
        until == null ? null : new Range.Bound(until, through));
  }

  /** The stored form. Keys are text, as those of other clients may be past Kindred's limits. */
  public Entity toEntity() {
    return Entity.embedded()
        .setUnindexed("namespace", kind.namespace())
        .setUnindexed("kind", kind.kind())
        .setUnindexed("from", from == null ? null : from.toString())
        .setUnindexed("inclusive", inclusive)
        .setUnindexed("until", until == null ? null : until.toString())
        .setUnindexed("through", through)
        .setUnindexed("cursor", cursor)
        .build();
  }

  /** Reads the stored form. */
  public static KeyRange fromEntity(Entity stored) {
    return new KeyRange(
        new KindName(stored.getString("namespace"), stored.getString("kind")),
        stored.get("from") instanceof String from ? Key.parse(from) : null,
        stored.getBoolean("inclusive"),
        stored.get("until") instanceof String until ? Key.parse(until) : null,
        Boolean.TRUE.equals(stored.get("through")),
        (String) stored.get("cursor"));
  }
}
