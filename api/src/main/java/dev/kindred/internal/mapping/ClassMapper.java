package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Getter;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Sort;
import dev.kindred.Versioned;
import dev.kindred.spi.support.Access;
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
      Class<T> type,
      String kind,
      ObjectCodec codec,
      List<KeyFields> keys,
      QueryCheck queries,
      FieldNames names,
      Forms forms) {}

  private final Model<T> model;
  private final boolean strict;
  private final @Nullable String namespace;

  /** Whether a key of the default namespace stands for one of its own, as on a tenant's store. */
  private final boolean ofTenant;

  private ClassMapper(
      Model<T> model, boolean strict, @Nullable String namespace, boolean ofTenant) {
    this.ofTenant = ofTenant;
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
            new QueryCheck(type, codec),
            new FieldNames(type, profile),
            new Forms(codec)),
        false,
        null,
        false);
  }

  /** Makes a converter through its constructor without parameters. */
  public static <C> C instantiate(Class<C> type) {
    try {
      return type.cast(
          Members.construct(Members.constructor(type.getDeclaredConstructor()), new Object[0]));
    } catch (NoSuchMethodException e) {
      throw error(type, new Misfit("needs a constructor without parameters"));
    } catch (Misfit e) {
      throw error(type, e);
    }
  }

  static MappingException error(Class<?> type, Misfit misfit) {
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

  Class<T> type() {
    return model.type;
  }

  QueryCheck queries() {
    return model.queries;
  }

  Forms forms() {
    return model.forms;
  }

  List<Shape> shapes() {
    return model.codec.shapes();
  }

  boolean hasExtra() {
    return model.codec.shapes().stream().anyMatch(Shape::hasExtra);
  }

  @Override
  public String propertyName(Getter<T, ?> field) {
    return path(field);
  }

  /** As {@link #propertyName}, for a getter that may be of any class. */
  public String path(Getter<?, ?> field) {
    return model.names.path(field);
  }

  ClassMapper<T> lenient() {
    return strict ? new ClassMapper<>(model, false, namespace, ofTenant) : this;
  }

  @Override
  public ClassMapper<T> strict() {
    return new ClassMapper<>(model, true, namespace, ofTenant);
  }

  @Override
  public ClassMapper<T> inNamespace(String namespace) {
    return new ClassMapper<>(model, strict, Text.checkNamespace(namespace), false);
  }

  /** This mapper on the view of a tenant, if there is one and it is not bound to another. */
  ClassMapper<T> forTenant(@Nullable String tenant) {
    return tenant == null || (namespace != null && !namespace.equals(tenant))
        ? this
        : new ClassMapper<>(model, strict, tenant, true);
  }

  Shape shapeOf(T object) {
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

  @Override
  public Key check(Key given) {
    Key key = meant(given);
    for (int i = model.keys.size() - 1; i > 0; i--) {
      if (objection(model.keys.get(i), key) == null) {
        return key;
      }
    }
    return check(model.keys.get(0), key);
  }

  private Key check(KeyFields fields, Key given) {
    Key key = meant(given);
    String objection = objection(fields, key);
    if (objection != null) {
      throw fields.refusal(key, objection);
    }
    return key;
  }

  private Key meant(Key key) {
    return ofTenant && key.namespace().isEmpty() ? key.inNamespace(requireNonNull(namespace)) : key;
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
    return toEntity(shape, shape.prepare(object));
  }

  /** The entity of an object whose hooks have run. */
  Entity toEntity(Shape shape, Object prepared) {
    return shape.save(prepared, keyOf(shape, prepared), new Saving());
  }

  @Override
  public Entity toEntity(T object, Entity stored) {
    return keep(object, toEntity(object), stored);
  }

  @Override
  public Entity resave(Entity stored) {
    ClassMapper<T> there = new ClassMapper<>(model, false, stored.key().namespace(), false);
    Entity saved = there.toEntity(there.fromEntity(stored), stored);
    if (!saved.key().equals(stored.key())) {
      throw new MappingException(
          "A hook changes the key of " + stored.key() + " to " + saved.key());
    }
    return saved;
  }

  /** Whether an object carries all that was stored with it, so that a put needs no read. */
  boolean carriesAll(T object) {
    return !model.codec.forgets() && shapeOf(object).carriesExtra(object);
  }

  /** An object's entity with what only the stored one holds: unknown properties, and stamps. */
  Entity keep(T object, Entity saved, Entity stored) {
    Shape shape = shapeOf(object);
    Shape owner = model.codec.storedShape(stored);
    Entity kept =
        carriesAll(object) ? saved : shape.keep(saved, stored, owner == null ? shape : owner);
    return shape.stamps == null ? kept : shape.stamps.keep(kept, stored);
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
    Query all = Access.MODEL.mappedBy(Query.of(model.kind), this);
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
    query.projection().ifPresent(names -> names.forEach(model.queries::existing));
    Query converted = Access.MODEL.mappedBy(query, this);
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

  /** A filter on a field, as a filter on what is stored. */
  public Filter convert(Filter filter) {
    return model.queries.convert(filter);
  }

  /** {@code typed} is whether a getter named the field, which asks for the order of its values. */
  public Sort convert(Sort sort, boolean typed) {
    return model.queries.convert(sort, typed);
  }

  /** As {@link #convert(Query)}, for a query whose results become objects. */
  Query convertWhole(Query query) {
    if (query.projection().isPresent()) {
      throw new InvalidQueryException(
          "A repository loads whole objects. Use keys(query), or run the projection on the Store.");
    }
    return convert(query);
  }

  /**
   * The same for two classes of one kind that have the same stored names, types and former names.
   */
  @Override
  public String toString() {
    List<String> gaps =
        model.forms.paths.stream()
            .flatMap(path -> model.forms.all(path).stream())
            .map(Forms.Gap::text)
            .sorted()
            .toList();
    return "Mapper of " + model.kind + " #" + Integer.toHexString(gaps.hashCode());
  }
}
