package dev.kindred.internal.mapping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.annotation.Annotation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the Kotlin compiler recorded of a class in its {@code kotlin.Metadata} annotation. The few
 * facts that mapping needs are read here, so that applications need not add kotlin-reflect.
 *
 * @param parameters those of the primary constructor; null if the class has none
 * @param notNull the names of the parameters and properties whose types exclude null
 */
record KotlinClass(@Nullable List<Parameter> parameters, Set<String> notNull) {
  record Parameter(String name, boolean hasDefault) {}

  // Field numbers and flags of the compiler's metadata.proto.
  private static final int CLASS_CONSTRUCTOR = 8;
  private static final int CLASS_PROPERTY = 10;
  private static final int CONSTRUCTOR_PARAMETER = 2;
  private static final int FLAGS = 1;
  private static final int NAME = 2;
  private static final int TYPE = 3;
  private static final int TYPE_NULLABLE = 3;
  private static final int TYPE_CLASS_NAME = 6;
  private static final int IS_SECONDARY = 1 << 4;
  private static final int HAS_DEFAULT = 1 << 1;

  /** Null if the class was not written in Kotlin. */
  static @Nullable KotlinClass of(Class<?> type) {
    Annotation metadata = Members.annotation(type, "kotlin.Metadata");
    String data = metadata == null ? "" : String.join("", (String[]) Members.call(metadata, "d1"));
    if (metadata == null || !data.startsWith("\0")) {
      return null;
    }
    // After the leading zero, each char is one byte: a table that is skipped, and then the class.
    ByteBuffer bytes = ByteBuffer.wrap(data.substring(1).getBytes(ISO_8859_1));
    Message.slice(bytes);
    Message described = Message.parse(bytes);
    String[] names = (String[]) Members.call(metadata, "d2");
    List<Message> members = new ArrayList<>(described.messages(CLASS_PROPERTY));
    List<Parameter> parameters = null;
    for (Message constructor : described.messages(CLASS_CONSTRUCTOR)) {
      if ((constructor.number(FLAGS) & IS_SECONDARY) == 0) {
        List<Message> declared = constructor.messages(CONSTRUCTOR_PARAMETER);
        members.addAll(declared);
        parameters =
            declared.stream()
                .map(
                    p -> new Parameter(names[p.number(NAME)], (p.number(FLAGS) & HAS_DEFAULT) != 0))
                .toList();
      }
    }
    return new KotlinClass(
        parameters,
        members.stream()
            .filter(member -> member.messages(TYPE).stream().anyMatch(KotlinClass::excludesNull))
            .map(member -> names[member.number(NAME)])
            .collect(Collectors.toSet()));
  }

  /** A type parameter has no class name, and may stand for a nullable type. */
  private static boolean excludesNull(Message type) {
    return type.number(TYPE_NULLABLE) == 0 && type.numbers.containsKey(TYPE_CLASS_NAME);
  }

  /** A protocol buffer, by field number. */
  private record Message(Map<Integer, Integer> numbers, Map<Integer, List<ByteBuffer>> nested) {
    static Message parse(ByteBuffer bytes) {
      Message message = new Message(new HashMap<>(), new HashMap<>());
      while (bytes.hasRemaining()) {
        int tag = varint(bytes);
        switch (tag & 7) {
          case 0 -> message.numbers.put(tag >>> 3, varint(bytes));
          case 2 ->
              message.nested.computeIfAbsent(tag >>> 3, f -> new ArrayList<>()).add(slice(bytes));
          default -> bytes.position(bytes.position() + ((tag & 7) == 1 ? 8 : 4));
        }
      }
      return message;
    }

    int number(int field) {
      return numbers.getOrDefault(field, 0);
    }

    List<Message> messages(int field) {
      return nested.getOrDefault(field, List.of()).stream().map(b -> parse(b.duplicate())).toList();
    }

    /** Reads a length, and that many bytes. */
    static ByteBuffer slice(ByteBuffer bytes) {
      int length = varint(bytes);
      ByteBuffer slice = bytes.slice(bytes.position(), length);
      bytes.position(bytes.position() + length);
      return slice;
    }

    private static int varint(ByteBuffer bytes) {
      long value = 0;
      for (int shift = 0; ; shift += 7) {
        byte next = bytes.get();
        value |= (next & 0x7fL) << shift;
        if (next >= 0) {
          return (int) value;
        }
      }
    }
  }
}
