package dev.kindred;

import dev.kindred.spi.support.Text;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An entity's identity: a namespace and a path of (kind, id or name). Immutable.
 *
 * <pre>{@code
 * Key customer = Key.of("Customer", "ann");
 * Key order = customer.child("Order", 7);
 * Key next = store.put(Entity.builder(customer.incompleteChild("Order")).build());
 * }</pre>
 *
 * <p>Keys sort by namespace, then element by element: by kind, ids before names, and a parent
 * before its children. An <em>incomplete</em> key has no id or name yet; writing it generates an
 * id.
 */
public final class Key implements Comparable<Key> {
  private final String namespace;
  private final @Nullable Key parent;
  private final String kind;
  private final long id;
  private final @Nullable String name;
  private final int hash;
  private final int byteSize;

  private Key(String namespace, @Nullable Key parent, String kind, long id, @Nullable String name) {
    int bytes =
        Text.checkName("kind", kind) + (name == null ? 8 : Text.checkName("key name", name));
    if (Text.isReserved(kind)) {
      throw Text.reserved("kind", kind);
    }
    if (name != null && Text.isReserved(name)) {
      throw Text.reserved("key name", name);
    }
    if (parent != null && parent.requireComplete().depth() >= Limits.KEY_DEPTH) {
      throw new LimitExceededException(
          "A key of kind "
              + kind
              + " has more than "
              + Limits.KEY_DEPTH
              + " elements. Use fewer ancestors.");
    }
    this.namespace = namespace;
    this.parent = parent;
    this.kind = kind;
    this.id = id;
    this.name = name;
    this.byteSize = bytes + (parent == null ? 0 : parent.byteSize);
    int above = parent == null ? namespace.hashCode() : parent.hash;
    this.hash =
        (above * 0x9E3779B1 + kind.hashCode()) * 31
            + (name == null ? Long.hashCode(id) : name.hashCode());
  }

  /** A root key with an id, which cannot be 0. */
  public static Key of(String kind, long id) {
    return new Key("", null, kind, checkId(kind, id), null);
  }

  /** A root key with a name. */
  public static Key of(String kind, String name) {
    return new Key("", null, kind, 0, checkPresent(kind, name));
  }

  /** A root key with a composite name. */
  public static Key of(String kind, CompositeName name) {
    return of(kind, name.toString());
  }

  /** A root key whose id is generated when it is written. */
  public static Key incomplete(String kind) {
    return new Key("", null, kind, 0, null);
  }

  /** Reads what {@link #toString()} wrote, such as {@code shop@Customer:"ann"/Order:7}. */
  public static Key parse(String text) {
    return KeyText.parse(text);
  }

  /** A child with an id, which cannot be 0. */
  public Key child(String kind, long id) {
    return new Key(namespace, this, kind, checkId(kind, id), null);
  }

  /** A child with a name. */
  public Key child(String kind, String name) {
    return new Key(namespace, this, kind, 0, checkPresent(kind, name));
  }

  /** A child with a composite name. */
  public Key child(String kind, CompositeName name) {
    return child(kind, name.toString());
  }

  /** A child whose id is generated when it is written. */
  public Key incompleteChild(String kind) {
    return new Key(namespace, this, kind, 0, null);
  }

  /** The same path in another namespace. The default namespace is the empty string. */
  public Key inNamespace(String namespace) {
    if (namespace.equals(this.namespace)) {
      return this;
    }
    return parent == null
        ? new Key(Text.checkNamespace(namespace), null, kind, id, name)
        : new Key(namespace, parent.inNamespace(namespace), kind, id, name);
  }

  /** The key with the same parent and kind and the given id. */
  public Key withId(long id) {
    return new Key(namespace, parent, kind, checkId(kind, id), null);
  }

  /** The key with the same parent and kind and the given name. */
  public Key withName(String name) {
    return new Key(namespace, parent, kind, 0, checkPresent(kind, name));
  }

  public String namespace() {
    return namespace;
  }

  public String kind() {
    return kind;
  }

  public boolean hasId() {
    return id != 0;
  }

  public boolean hasName() {
    return name != null;
  }

  public boolean isComplete() {
    return id != 0 || name != null;
  }

  /** Returns this key, or refuses it if it is incomplete. */
  public Key requireComplete() {
    if (!isComplete()) {
      throw new InvalidInputException(
          "The key " + this + " is incomplete: it needs an id or a name here");
    }
    return this;
  }

  /** The id; refused unless {@link #hasId()}. */
  public long id() {
    if (id == 0) {
      throw new InvalidInputException("The key " + this + " has no id");
    }
    return id;
  }

  /** The name; refused unless {@link #hasName()}. */
  public String name() {
    if (name == null) {
      throw new InvalidInputException("The key " + this + " has no name");
    }
    return name;
  }

  /** The name, split back into its parts. */
  public CompositeName compositeName() {
    return CompositeName.parse(name());
  }

  public Optional<Key> parent() {
    return Optional.ofNullable(parent);
  }

  /** The first element of the path: this key if it has no parent. */
  public Key root() {
    return parent == null ? this : parent.root();
  }

  /** The ancestors from the root down, then this key. */
  public List<Key> path() {
    if (parent == null) {
      return List.of(this);
    }
    Key[] path = new Key[depth()];
    int i = path.length;
    for (Key key = this; key != null; key = key.parent) {
      path[--i] = key;
    }
    return List.of(path);
  }

  /** Whether this key is {@code ancestor} or one of its descendants. */
  public boolean startsWith(Key ancestor) {
    return equals(ancestor) || (parent != null && parent.startsWith(ancestor));
  }

  /** The size that counts against {@link Limits#KEY_BYTES}. */
  public int byteSize() {
    return byteSize;
  }

  private int depth() {
    return parent == null ? 1 : parent.depth() + 1;
  }

  private static long checkId(String kind, long id) {
    if (id == 0) {
      throw new InvalidInputException(
          "The id of a " + kind + " key cannot be 0. Use an incomplete key to have one generated.");
    }
    return id;
  }

  private static String checkPresent(String kind, @Nullable String name) {
    if (name == null) {
      throw new InvalidInputException("The name of a " + kind + " key cannot be null");
    }
    return name;
  }

  @Override
  public int compareTo(Key other) {
    int order = namespace.compareTo(other.namespace);
    List<Key> mine = path();
    List<Key> theirs = other.path();
    for (int i = 0; order == 0 && i < Math.min(mine.size(), theirs.size()); i++) {
      order = mine.get(i).compareElement(theirs.get(i));
    }
    return order != 0 ? order : Integer.compare(mine.size(), theirs.size());
  }

  private int compareElement(Key other) {
    int order = Text.compare(kind, other.kind);
    if (order != 0) {
      return order;
    }
    if (name != null) {
      return other.name == null ? 1 : Text.compare(name, other.name);
    }
    return other.name != null ? -1 : Long.compare(id, other.id);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Key key
            && hash == key.hash
            && id == key.id
            && Objects.equals(name, key.name)
            && kind.equals(key.kind)
            && namespace.equals(key.namespace)
            && Objects.equals(parent, key.parent));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** A stable form that {@link #parse} reads back. */
  @Override
  public String toString() {
    return KeyText.format(this);
  }
}
