package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.SystemKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records that keep a {@linkplain Index#unique() unique} index unique: one for each combination
 * of values in use, naming the entity that has it. Stored format 1.
 */
public final class Claims {
  private Claims() {}

  /** The kind of the claims of a user's kind. */
  public static KindName kind(String kind) {
    return new KindName(SystemKeys.NAMESPACE, SystemKeys.ownedKind("Unique", kind));
  }

  /** The key of the claim on one value for each of the index's properties. */
  public static Key key(Index index, String namespace, List<?> values) {
    OrderedBytes bytes = new OrderedBytes().write(namespace, false);
    values.forEach(value -> bytes.write(Values.normalize(value, "of a unique index"), false));
    return SystemKeys.of(
        kind(index.kind()).kind(), index.id() + "." + Text.digest(bytes.toByteArray()));
  }

  /** The keys of all claims of an index. */
  public static Range.Bounds range(Index index) {
    String kind = kind(index.kind()).kind();
    return new Range.Bounds(
        new Range.Bound(SystemKeys.of(kind, index.id() + "."), true),
        new Range.Bound(SystemKeys.of(kind, index.id() + "/"), false));
  }

  /**
   * The claims that an entity needs, each with its index; at most one more than {@link
   * Limits#UNIQUE_VALUES} for each index. A null claims nothing.
   */
  public static Map<Key, Index> of(@Nullable Entity entity, List<Index> uniqueIndexes) {
    Map<Key, Index> claims = new LinkedHashMap<>();
    for (int i = 0; entity != null && i < uniqueIndexes.size(); i++) {
      Index index = uniqueIndexes.get(i);
      List<List<Object>> combinations = List.of(List.of());
      for (String property : index.equalities()) {
        List<Object> values =
            Values.elements(Values.indexed(entity, property)).stream()
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        combinations =
            combinations.stream()
                .flatMap(
                    head ->
                        values.stream()
                            .map(value -> Stream.concat(head.stream(), Stream.of(value)).toList()))
                .limit(Limits.UNIQUE_VALUES + 1)
                .toList();
      }
      for (List<Object> values : combinations) {
        claims.put(key(index, entity.key().namespace(), values), index);
      }
    }
    return claims;
  }

  /** A claim. Its nonce gives it a new version on every backend, even if the holder is the same. */
  public static Entity create(Key claim, Key holder) {
    return SystemRecords.builder(claim, 1)
        .setUnindexed("holder", holder)
        .setUnindexed("nonce", UUID.randomUUID().getLeastSignificantBits())
        .build();
  }

  /** The entity that a claim names. */
  public static Key holder(Entity claim) {
    return SystemRecords.readable(claim, 1).getKey("holder");
  }
}
