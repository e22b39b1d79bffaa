package dev.kindred.dynamodb;

import java.math.BigDecimal;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Items in the shape of DynamoDB's JSON, for callers that do not know the SDK. */
final class ItemTrees {
  private ItemTrees() {}

  static Map<String, ?> of(Map<String, AttributeValue> item) {
    Map<String, Object> tree = new TreeMap<>();
    item.forEach((name, value) -> tree.put(name, of(value)));
    return tree;
  }

  private static Map<String, ?> of(AttributeValue value) {
    return switch (value.type()) {
      case S -> Map.of("S", value.s());
      case N -> Map.of("N", value.n());
      case B -> Map.of("B", base64(value.b()));
      case BOOL -> Map.of("BOOL", value.bool());
      case NUL -> Map.of("NULL", true);
      case M -> Map.of("M", of(value.m()));
      case L -> Map.of("L", value.l().stream().map(ItemTrees::of).toList());
      // A set has no order, and must not seem changed when it is read again.
      case SS -> Map.of("SS", value.ss().stream().sorted().toList());
      case NS ->
          Map.of("NS", value.ns().stream().sorted(Comparator.comparing(BigDecimal::new)).toList());
      case BS -> Map.of("BS", value.bs().stream().map(ItemTrees::base64).sorted().toList());
      default -> Map.of();
    };
  }

  private static String base64(SdkBytes bytes) {
    return Base64.getEncoder().encodeToString(bytes.asByteArrayUnsafe());
  }

  /** The key of a tree that {@link #of} gave. */
  static Map<String, AttributeValue> key(Map<?, ?> tree) {
    Map<String, AttributeValue> key = new HashMap<>();
    tree.forEach(
        (name, typed) -> {
          Map.Entry<?, ?> value = ((Map<?, ?>) typed).entrySet().iterator().next();
          String text = value.getValue().toString();
          key.put(
              name.toString(),
              switch (value.getKey().toString()) {
                case "N" -> AttributeValue.fromN(text);
                case "B" ->
                    AttributeValue.fromB(SdkBytes.fromByteArray(Base64.getDecoder().decode(text)));
                default -> AttributeValue.fromS(text);
              });
        });
    return key;
  }
}
