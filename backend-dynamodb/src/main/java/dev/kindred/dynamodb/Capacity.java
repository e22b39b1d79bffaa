package dev.kindred.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConsumedCapacity;

/** Item sizes and capacity units, by the rules that DynamoDB publishes. */
final class Capacity {
  private Capacity() {}

  static long size(Item item) {
    long size = 0;
    for (Map.Entry<String, AttributeValue> attribute : item.attributes().entrySet()) {
      size += size(attribute.getKey()) + size(attribute.getValue());
    }
    return size;
  }

  private static long size(AttributeValue value) {
    if (value.s() != null) {
      return size(value.s());
    } else if (value.n() != null) {
      return value.n().length() / 2 + 2L;
    } else if (value.b() != null) {
      return value.b().asByteArrayUnsafe().length;
    } else if (value.hasM()) {
      return 3 + value.m().size() + size(new Item(value.m()));
    } else if (value.hasL()) {
      return 3 + value.l().size() + value.l().stream().mapToLong(Capacity::size).sum();
    } else if (value.hasSs()) {
      return value.ss().stream().mapToLong(Capacity::size).sum();
    }
    return 1;
  }

  private static long size(String text) {
    return text.getBytes(UTF_8).length;
  }

  /** Units of a strongly consistent read of so many bytes. */
  static long reads(long bytes) {
    return Math.max(1, (bytes + 4095) / 4096);
  }

  static long reads(Item item) {
    return reads(size(item));
  }

  /** Units of a read that is billed for whole items, of which its reply holds only a part. */
  static long billed(@Nullable ConsumedCapacity consumed) {
    return consumed == null ? 1 : Math.max(1, (long) Math.ceil(consumed.capacityUnits()));
  }

  static long writes(long bytes) {
    return Math.max(1, (bytes + 1023) / 1024);
  }

  /** Units that replacing one item with another takes in the table itself. */
  static long writes(Item before, Item after) {
    return writes(Math.max(size(before), size(after)));
  }

  /** Units that it takes in the table and the GSIs together. */
  static long replacing(Item before, Item after) {
    return writes(before, after) + gsiWrites(before, after);
  }

  /** Units that it takes in the GSIs, where a changed key is a delete and a put. */
  static long gsiWrites(Item before, Item after) {
    long units = 0;
    for (Gsi gsi : Gsi.ALL) {
      long removed = before.has(gsi.partition()) ? writes(size(before)) : 0;
      long added = after.has(gsi.partition()) ? writes(size(after)) : 0;
      units += gsi.samePlace(before, after) ? Math.max(removed, added) : removed + added;
    }
    return units;
  }
}
