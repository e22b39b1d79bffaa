package dev.kindred;

/**
 * Turns objects of one class into entities and back, with no I/O. Immutable and thread-safe. A
 * {@link Repository} uses one; use it directly to mix objects with calls that take entities.
 */
public interface Mapper<T> {
  /**
   * The mapper of a class under the default profile.
   *
   * @throws MappingException if the class cannot be mapped
   */
  static <T> Mapper<T> of(Class<T> type) {
    return MappingProfile.defaults().mapper(type);
  }

  /** The kind of the entities. */
  String kind();

  /** The stored name or dotted path of a field. */
  String propertyName(Getter<T, ?> field);

  /** The key of an object, which is incomplete if its id is yet to be generated. */
  Key keyOf(T object);

  /**
   * Returns the key if an object of the class could have it. On a tenant view, a key without a
   * namespace is put into the tenant's.
   *
   * @throws MappingException if no object of the class could have it
   */
  Key check(Key key);

  /** The entity of an object's fields and its {@link Extra} properties. */
  Entity toEntity(T object);

  /**
   * As {@link #toEntity(Object)}, keeping those properties of {@code stored} that have no field.
   */
  Entity toEntity(T object, Entity stored);

  /**
   * Loads a stored entity, of any namespace, and saves it again, which brings it into the form that
   * the class writes today. Unknown properties, and those of {@link Created}, {@link Updated} and
   * {@link Revision} fields, stay as they are.
   */
  Entity resave(Entity stored);

  /**
   * The object of an entity.
   *
   * @throws MappingException if the class cannot represent the key, or the entity is partial
   * @throws FieldMismatchException if a value has the wrong type
   */
  T fromEntity(Entity entity);

  /**
   * The query with each operand in the form that its field is stored in.
   *
   * @throws InvalidQueryException if it names anything but an indexable field, or has an operand
   *     that cannot be converted without loss
   */
  Query convert(Query query);

  /**
   * A mapper that raises {@link FieldMismatchException} for a property without a field, and for a
   * field without a property.
   */
  Mapper<T> strict();

  /** A mapper that makes keys in the given namespace, and refuses those of any other. */
  Mapper<T> inNamespace(String namespace);
}
