package dev.kindred.internal.mapping;

import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.ValueType;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a class that make up its key. In each method, {@code home} is the namespace that
 * the mapper is bound to, or null.
 */
final class KeyFields {
  private final Class<?> type;
  private final Slot id;
  private final @Nullable Slot parent;
  private final @Nullable Slot namespace;
  private final @Nullable ValueType idType;

  KeyFields(Class<?> type, @Nullable Slot id, @Nullable Slot parent, @Nullable Slot namespace) {
    if (id == null) {
      throw new MappingException(type.getName() + " has no @Id field");
    }
    this.type = type;
    this.id = id;
    this.parent = parent;
    this.namespace = namespace;
    this.idType = id.codec.storedType();
    if (idType != ValueType.LONG && idType != ValueType.STRING && idType != ValueType.KEY) {
      throw id.error("is the @Id, so it must be stored as a long, a string or a Key");
    } else if (idType == ValueType.KEY && (parent != null || namespace != null)) {
      throw id.error("is the whole key, so the class cannot have a @Parent or a @Namespace too");
    } else if (parent != null && parent.codec.storedType() != ValueType.KEY) {
      throw parent.error("is the @Parent, so it must be a Key");
    } else if (namespace != null && namespace.codec.storedType() != ValueType.STRING) {
      throw namespace.error("is the @Namespace, so it must be a String");
    }
  }

  Stream<Slot> slots() {
    return Stream.of(id, parent, namespace).filter(Objects::nonNull);
  }

  Key keyOf(Object object, String kind, @Nullable String home) {
    Object value = id.get(object);
    Key above = parent == null ? null : (Key) parent.save(parent.get(object), new Saving());
    String own =
        namespace == null ? null : (String) namespace.save(namespace.get(object), new Saving());
    if (namespace != null && own != null && above != null && !own.equals(above.namespace())) {
      throw namespace.error("names another namespace than that of the parent");
    }
    boolean unset = value == null || value.equals(id.zero);
    return key(above, unset ? null : id.save(value, new Saving()), kind, own == null ? home : own);
  }

  /** The key with a value that a caller gave for the id field. */
  Key keyFor(@Nullable Key above, Object value, String kind, @Nullable String home) {
    try {
      Codec codec = id.codec instanceof OptionalCodec optional ? optional.contents() : id.codec;
      return key(above, codec.operand(value), kind, home);
    } catch (Misfit e) {
      throw id.error(e.problem);
    }
  }

  private Key key(
      @Nullable Key above, @Nullable Object stored, String kind, @Nullable String home) {
    Key key;
    if (stored instanceof Key whole) {
      return whole;
    } else if (stored instanceof Long number) {
      key = above == null ? Key.of(kind, number) : above.child(kind, number);
    } else if (stored instanceof String name) {
      key = above == null ? Key.of(kind, name) : above.child(kind, name);
    } else if (idType == ValueType.STRING) {
      throw id.error("is null, and only a numeric id can be generated");
    } else {
      key = above == null ? Key.incomplete(kind) : above.incompleteChild(kind);
    }
    return above == null && home != null ? key.inNamespace(home) : key;
  }

  /** Why an object of this class could not be saved back under the key; null if it could. */
  @Nullable String objection(Key key, @Nullable String home) {
    if (idType == ValueType.KEY) {
      return null;
    } else if (key.isComplete() && key.hasId() != (idType == ValueType.LONG)) {
      return "its @Id field " + id.field.getName() + " takes " + (key.hasId() ? "a name" : "an id");
    } else if (key.parent().isPresent()) {
      return parent == null ? "it has no @Parent field" : null;
    }
    return namespace == null && home == null && !key.namespace().isEmpty()
        ? "it has no @Namespace field. Add one, or use inNamespace"
        : null;
  }

  /** Fills in the fields from a key that meets no {@link #objection}. */
  void load(Key key, @Nullable Object[] values, Loading loading) {
    if (key.isComplete()) {
      values[id.index] = part(id, storedId(key), key, loading);
    }
    if (parent != null) {
      values[parent.index] = part(parent, key.parent().orElse(null), key, loading);
    }
    if (namespace != null) {
      values[namespace.index] = part(namespace, key.namespace(), key, loading);
    }
  }

  boolean canChange() {
    return !Modifier.isFinal(id.field.getModifiers());
  }

  /** Sets a generated id in an object, if its field can change. */
  void assign(Object object, Key key) {
    if (canChange()) {
      id.set(object, part(id, storedId(key), key, new Loading(false, key)));
    }
  }

  private Object storedId(Key key) {
    return idType == ValueType.KEY ? key : key.hasId() ? (Object) key.id() : key.name();
  }

  private @Nullable Object part(Slot slot, @Nullable Object stored, Key key, Loading loading) {
    try {
      Object value = slot.codec.loadNullable(stored, loading);
      // A parser may accept several spellings, and the object would be saved under another key.
      if (value != stored
          && stored instanceof String
          && !stored.equals(slot.save(value, new Saving()))) {
        throw new Misfit("would be saved with another spelling");
      }
      return value;
    } catch (Misfit e) {
      throw refusal(key, "its field " + slot.field.getName() + " " + e.problem);
    }
  }

  MappingException refusal(Key key, String reason) {
    return new MappingException(
        type.getSimpleName() + " cannot represent the key " + key + ": " + reason);
  }

  /** Refuses a class whose id field could not hold a generated id. */
  void checkGenerated() {
    if (Number.class.isAssignableFrom(JavaType.of(id.field.getType()).boxed())
        && JavaType.of(id.field.getType()).boxed() != Long.class) {
      throw id.error("is not set, and only a long can hold a generated id");
    }
  }
}
