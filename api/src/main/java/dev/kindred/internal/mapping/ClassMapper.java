package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Versioned;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The mapper of a class whose objects are stored under keys of their own. */
public final class ClassMapper<T> implements Mapper<T> {
  /** What all views of one mapper share. */
  private record Model<T>(
      Class<T> type, String kind, ObjectCodec codec, List<KeyFields> keys, QueryCheck queries) {}

  private final Model<T> model;
  private final boolean strict;
  private final @Nullable String namespace;

  /** The latest schema found to agree, since a transaction asks for its repository each time. */
  private volatile @Nullable Schema checked;

  private ClassMapper(Model<T> model, boolean strict, @Nullable String namespace) {
    this.model = model;
    this.strict = strict;
    this.namespace = namespace;
  }

  /** Inspects a class, and all that it reaches. */
  public static <T> ClassMapper<T> of(Class<T> type, MappingProfile profile) {
    ObjectCodec codec = new ObjectCodec(profile.subtypeProperty());
    try {
      codec.define(JavaType.of(type), profile.indexedByDefault(), true, new Codecs(profile));
    } catch (Misfit e) {
      throw error(type, e);
    }
    return new ClassMapper<>(
        new Model<>(
            type,
            Key.incomplete(profile.kind(type)).kind(),
            codec,
            codec.shapes().stream().map(ClassMapper::keyFields).toList(),
            new QueryCheck(type, codec)),
        false,
        null);
  }

  /**
   * The profile's mapper of a class, unless an index of the schema contradicts one of its fields.
   */
  @SuppressWarnings("ReferenceEquality")
  public static <T> ClassMapper<T> of(Class<T> type, MappingProfile profile, Schema schema) {
    ClassMapper<T> mapper = (ClassMapper<T>) profile.mapper(type);
    if (mapper.checked != schema) {
      mapper.model.queries.check(schema, mapper.kind());
      mapper.checked = schema;
    }
    return mapper;
  }

  /** Makes a converter through its constructor without parameters. */
  public static <C> C instantiate(Class<C> type) {
    try {
      return type.cast(Members.construct(Members.constructor(type), new Object[0]));
    } catch (Misfit e) {
      throw error(type, e);
    }
  }

  private static MappingException error(Class<?> type, Misfit misfit) {
    return new MappingException(
        "The mapping of " + type.getSimpleName() + " " + misfit.problem, misfit.getCause());
  }

  private static KeyFields keyFields(Shape shape) {
    return requireNonNull(shape.keyFields);
  }

  @Override
  public String kind() {
    return model.kind;
  }

  @Override
  public ClassMapper<T> strict() {
    return new ClassMapper<>(model, true, namespace);
  }

  @Override
  public ClassMapper<T> inNamespace(String namespace) {
    return new ClassMapper<>(model, strict, Text.checkNamespace(namespace));
  }

  private Shape shapeOf(T object) {
    try {
      return model.codec.shapeOf(requireNonNull(object, "object"));
    } catch (Misfit e) {
      throw error(model.type, e);
    }
  }

  @Override
  public Key keyOf(T object) {
    return keyOf(shapeOf(object), object);
  }

  private Key keyOf(Shape shape, Object object) {
    KeyFields fields = keyFields(shape);
    Key key = fields.keyOf(object, model.kind, namespace);
    if (!key.isComplete()) {
      fields.checkGenerated();
    }
    return check(fields, key);
  }

  Key keyFor(@Nullable Key parent, Object id) {
    return check(model.keys.get(0).keyFor(parent, requireNonNull(id, "id"), model.kind, namespace));
  }

  /** Returns a key that this class, or one of its subtypes, can represent. */
  Key check(Key key) {
    for (int i = model.keys.size() - 1; i > 0; i--) {
      if (objection(model.keys.get(i), key) == null) {
        return key;
      }
    }
    return check(model.keys.get(0), key);
  }

  private Key check(KeyFields fields, Key key) {
    String objection = objection(fields, key);
    if (objection != null) {
      throw fields.refusal(key, objection);
    }
    return key;
  }

  private @Nullable String objection(KeyFields fields, Key key) {
    if (!key.kind().equals(model.kind)) {
      return "its kind is " + model.kind;
    } else if (namespace != null && !key.namespace().equals(namespace)) {
      return "this view is bound to the namespace " + Text.quote(namespace);
    }
    return fields.objection(key, namespace);
  }

  @Override
  public Entity toEntity(T object) {
    Shape shape = shapeOf(object);
    Object prepared = shape.prepare(object);
    return shape.save(prepared, keyOf(shape, prepared), 0);
  }

  @Override
  public Entity toEntity(T object, Entity stored) {
    Entity saved = toEntity(object);
    return carriesAll(object) ? saved : keep(saved, stored);
  }

  /** Whether an object carries all that was stored with it, so that a put needs no read. */
  boolean carriesAll(T object) {
    return !model.codec.forgets() && shapeOf(object).carriesExtra(object);
  }

  /** A saved entity with those properties of the stored one that the class does not know. */
  Entity keep(Entity saved, @Nullable Entity stored) {
    if (stored == null) {
      return saved;
    }
    Shape shape = requireNonNull(model.codec.storedShape(saved));
    Shape owner = model.codec.storedShape(stored);
    return shape.keep(saved, stored, owner == null ? shape : owner);
  }

  /** Tells an object the key that was generated for it. */
  void assign(T object, Key key) {
    keyFields(shapeOf(object)).assign(object, key);
  }

  @Override
  public T fromEntity(Entity entity) {
    Loading loading = new Loading(strict, entity.key());
    T object = load(entity, loading);
    if (object == null || loading.count() > 0) {
      throw loading.failure(object == null ? List.of() : List.of(object), null);
    }
    return object;
  }

  Versioned<T> fromVersioned(Versioned<Entity> found) {
    return new Versioned<>(fromEntity(found.value()), found.version());
  }

  /**
   * One object for each entity. The next cursor of their page goes into the error if there is a
   * mismatch.
   */
  List<T> fromEntities(Collection<Entity> entities, @Nullable Page<Entity> page) {
    if (entities.isEmpty()) {
      return List.of();
    }
    List<T> objects = new ArrayList<>(entities.size());
    Loading loading = new Loading(strict, entities.iterator().next().key());
    for (List<Entity> part : Parts.of(List.copyOf(entities), Prefetch.ENTITIES)) {
      loading.prefetched += Prefetch.of(part);
      for (Entity entity : part) {
        loading.at(entity.key());
        T object = load(entity, loading);
        if (object != null) {
          objects.add(object);
        }
      }
    }
    if (loading.count() > 0) {
      throw loading.failure(objects, page == null ? null : page.next().orElse(null));
    }
    return Collections.unmodifiableList(objects);
  }

  private @Nullable T load(Entity entity, Loading loading) {
    if (entity.isPartial()) {
      throw new MappingException(
          entity.key() + " comes from a projection; saving its object would lose the other fields");
    }
    Shape shape = model.codec.storedShape(entity);
    check(shape == null ? model.keys.get(0) : keyFields(shape), entity.key());
    int before = loading.count();
    try {
      return model.type.cast(model.codec.load(entity, loading));
    } catch (Misfit e) {
      if (loading.count() == before) {
        loading.add(model.codec.typeProperty(), e);
      }
      return null;
    }
  }

  Query query() {
    Query all = Query.of(model.kind);
    return namespace == null ? all : all.inNamespace(namespace);
  }

  @Override
  public Query convert(Query query) {
    if (!query.kind().equals(model.kind)) {
      throw new InvalidQueryException(
          model.type.getSimpleName()
              + " is stored as kind "
              + model.kind
              + ", not "
              + query.kind());
    }
    Query converted = model.queries.convert(query);
    if (namespace == null) {
      return converted;
    }
    for (Query branch : query.branches()) {
      if (!branch.namespace().isEmpty() && !branch.namespace().equals(namespace)) {
        throw new InvalidQueryException(
            "The query is in another namespace than this view's, " + Text.quote(namespace));
      }
    }
    return converted.inNamespace(namespace);
  }

  /** As {@link #convert}, for a query whose results become objects. */
  Query convertWhole(Query query) {
    if (query.projection().isPresent()) {
      throw new InvalidQueryException(
          "A repository loads whole objects. Use keys(query), or run the projection on the Store.");
    }
    return convert(query);
  }

  String numeric(String property) {
    model.queries.checkNumeric(property);
    return property;
  }
}
