package dev.kindred.datastore;

import static dev.kindred.datastore.ObjectifyClasses.contents;
import static dev.kindred.datastore.ObjectifyClasses.fields;
import static dev.kindred.datastore.ObjectifyClasses.hasIndexCondition;
import static dev.kindred.datastore.ObjectifyClasses.isConditional;
import static dev.kindred.datastore.ObjectifyClasses.isIndexedSubclass;
import static dev.kindred.datastore.ObjectifyClasses.isMarked;
import static dev.kindred.datastore.ObjectifyClasses.lineage;

import com.google.common.reflect.TypeToken;
import com.googlecode.objectify.ObjectifyFactory;
import com.googlecode.objectify.annotation.AlsoLoad;
import com.googlecode.objectify.annotation.Cache;
import com.googlecode.objectify.annotation.Container;
import com.googlecode.objectify.annotation.Id;
import com.googlecode.objectify.annotation.Ignore;
import com.googlecode.objectify.annotation.IgnoreLoad;
import com.googlecode.objectify.annotation.IgnoreSave;
import com.googlecode.objectify.annotation.Index;
import com.googlecode.objectify.annotation.Mapify;
import com.googlecode.objectify.annotation.Namespace;
import com.googlecode.objectify.annotation.OnLoad;
import com.googlecode.objectify.annotation.OnSave;
import com.googlecode.objectify.annotation.Parent;
import com.googlecode.objectify.annotation.Serialize;
import com.googlecode.objectify.annotation.Stringify;
import com.googlecode.objectify.annotation.Subclass;
import com.googlecode.objectify.annotation.Translate;
import com.googlecode.objectify.annotation.Unindex;
import com.googlecode.objectify.impl.FieldProperty;
import dev.kindred.Converter;
import dev.kindred.Entity;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.NotStored;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps classes as Objectify 6 does, from its annotations, so that both libraries can use the same
 * classes and entities. Properties are unindexed unless marked, and empty collections are left out.
 * Kindred's own annotations work too. What would be stored in another form than Objectify's is
 * refused with a {@link MappingException}. Needs Objectify on the class path. Immutable.
 */
public final class ObjectifyProfile extends MappingProfile {
  private static final String TYPE = "^d";
  private static final String INDEXED_TYPES = "^i";

  /** Annotations that change a field's stored form or source in ways that only Objectify knows. */
  private static final List<Class<? extends Annotation>> UNSUPPORTED =
      List.of(
          Serialize.class,
          Mapify.class,
          Stringify.class,
          Translate.class,
          Container.class,
          IgnoreLoad.class);

  private final ObjectifyFactory factory;
  private final ObjectifyValues values;
  private final List<Class<?>> subclasses;

  private ObjectifyProfile(ObjectifyFactory factory, List<Class<?>> subclasses) {
    this.factory = factory;
    this.values = new ObjectifyValues(factory);
    this.subclasses = subclasses;
  }

  /**
   * The profile for {@link dev.kindred.StoreOptions#mapping}.
   *
   * @param factory gives keys their project, and makes each {@code Ref} and index condition
   * @param subclasses every class marked {@code @Subclass}
   */
  public static ObjectifyProfile of(ObjectifyFactory factory, Class<?>... subclasses) {
    for (Class<?> subclass : subclasses) {
      if (!subclass.isAnnotationPresent(Subclass.class)) {
        throw new MappingException(subclass.getName() + " is not marked @Subclass");
      }
    }
    return new ObjectifyProfile(factory, List.of(subclasses));
  }

  @Override
  public String kind(Class<?> type) {
    if (type.isAnnotationPresent(Subclass.class)) {
      throw new MappingException(
          type.getSimpleName()
              + " is a @Subclass and shares its kind with others. Use the repository of its @Entity class.");
    } else if (type.isAnnotationPresent(Cache.class) && factory.memcache() != null) {
      throw new MappingException(
          type.getSimpleName()
              + " is marked @Cache, and Objectify's memcache would miss Kindred's writes. Remove the annotation, and deploy that first.");
    }
    return type.isAnnotationPresent(com.googlecode.objectify.annotation.Entity.class)
        ? com.googlecode.objectify.Key.getKind(type)
        : super.kind(type);
  }

  /**
   * Objectify stores an embedded {@code @Entity} with a key, and never a key field as a property.
   */
  @Override
  public Optional<String> nestedKind(Class<?> type) {
    if (type.isAnnotationPresent(com.googlecode.objectify.annotation.Entity.class)) {
      return Optional.of(com.googlecode.objectify.Key.getKind(type));
    }
    for (Field field : fields(type)) {
      if (Stream.of(Id.class, Parent.class, Namespace.class).anyMatch(field::isAnnotationPresent)) {
        throw refusal(
            field,
            "is part of a key, which Objectify does not store for an embedded class that is no @Entity. Mark the class @Entity, or remove the field's annotation.");
      }
    }
    return Optional.empty();
  }

  @Override
  public Role role(Field field) {
    if (field.isAnnotationPresent(Id.class)) {
      return Role.ID;
    } else if (field.isAnnotationPresent(Parent.class)) {
      return Role.PARENT;
    } else if (field.isAnnotationPresent(Namespace.class)) {
      return Role.NAMESPACE;
    } else if (field.isAnnotationPresent(Ignore.class)) {
      return Role.NOT_STORED;
    }
    Role own = super.role(field);
    if (field.isAnnotationPresent(NotStored.class)
        || (own != Role.PROPERTY && own != Role.NOT_STORED)) {
      return own;
    }
    // Objectify stores transient fields, and leaves final ones alone.
    return Modifier.isFinal(field.getModifiers()) && !field.getDeclaringClass().isRecord()
        ? Role.NOT_STORED
        : Role.PROPERTY;
  }

  @Override
  public List<String> formerNames(AnnotatedElement fieldOrClass) {
    AlsoLoad alsoLoad = fieldOrClass.getAnnotation(AlsoLoad.class);
    Subclass subclass = fieldOrClass.getAnnotation(Subclass.class);
    return alsoLoad != null
        ? List.of(alsoLoad.value())
        : subclass != null ? List.of(subclass.alsoLoad()) : super.formerNames(fieldOrClass);
  }

  @Override
  public Optional<Boolean> indexed(AnnotatedElement fieldOrClass) {
    Unindex unindex = fieldOrClass.getAnnotation(Unindex.class);
    if (fieldOrClass.isAnnotationPresent(Index.class)) {
      return Optional.of(true);
    } else if (unindex == null) {
      return super.indexed(fieldOrClass);
    }
    return isConditional(unindex.value()) ? Optional.empty() : Optional.of(false);
  }

  @Override
  public boolean marksCoverAllBelow() {
    return false;
  }

  @Override
  public boolean indexedByDefault() {
    return false;
  }

  @Override
  public Optional<Converter<?, ?>> converter(Field field) {
    Optional<Converter<?, ?>> own = super.converter(field);
    if (own.isPresent()) {
      return own;
    }
    for (Class<? extends Annotation> annotation : UNSUPPORTED) {
      if (field.isAnnotationPresent(annotation)) {
        throw refusal(
            field,
            "is marked @"
                + annotation.getSimpleName()
                + ", which Kindred does not follow. Add @Convert with the same stored form, or @NotStored.");
      }
    }
    if (hasIndexCondition(field) && nestsMark(field.getGenericType(), new HashSet<>())) {
      throw refusal(
          field,
          "is indexed under a condition, and holds a class with index annotations of its own. Move the condition to the fields of that class.");
    } else if (isTranslated(field.getGenericType(), field.getAnnotations())) {
      throw refusal(
          field,
          "is stored by a translator of the application. Give it the same form with @Convert or withConverter.");
    }
    return own;
  }

  /**
   * Whether the application translates a type, or one that it contains, and has no converter for
   * it.
   */
  private boolean isTranslated(Type type, Annotation[] annotations) {
    TypeToken<?> token = TypeToken.of(type);
    Class<?> raw = token.wrap().getRawType();
    // The argument of a Key or a Ref is not stored.
    return super.converter(raw).isEmpty()
        && (values.isTranslated(type, annotations)
            || (!values.isKnown(raw)
                && contents(type).anyMatch(part -> isTranslated(part, annotations))));
  }

  private static MappingException refusal(Field field, String problem) {
    return new MappingException(
        "Field "
            + field.getDeclaringClass().getSimpleName()
            + "."
            + field.getName()
            + " "
            + problem);
  }

  @Override
  public Optional<Converter<?, ?>> converter(Class<?> type) {
    return super.converter(type).or(() -> values.converter(type));
  }

  @Override
  public Optional<Predicate<@Nullable Object>> omitted(Field field) {
    Class<?> type = field.getType();
    IgnoreSave ignoreSave = field.getAnnotation(IgnoreSave.class);
    if (ignoreSave != null && !isConditional(ignoreSave.value())) {
      return Optional.of(value -> true);
    } else if (super.converter(field).isPresent()) {
      return Optional.empty();
    } else if (Collection.class.isAssignableFrom(type)) {
      return Optional.of(value -> value == null || ((Collection<?>) value).isEmpty());
    } else if (Map.class.isAssignableFrom(type)) {
      return Optional.of(value -> value == null || ((Map<?, ?>) value).isEmpty());
    } else if (type.isArray() && type != byte[].class) {
      return Optional.of(value -> value == null || Array.getLength(value) == 0);
    }
    // Saying that it may be omitted lets strict mode accept its absence.
    return ignoreSave == null ? Optional.empty() : Optional.of(value -> false);
  }

  @Override
  public List<Class<?>> subtypes(Class<?> type) {
    List<Class<?>> below =
        subclasses.stream().filter(other -> other != type && type.isAssignableFrom(other)).toList();
    return below.isEmpty() ? super.subtypes(type) : below;
  }

  @Override
  public String subtypeProperty() {
    return TYPE;
  }

  @Override
  public Optional<String> subtypeName(Class<?> type) {
    Subclass subclass = type.getAnnotation(Subclass.class);
    if (subclass == null) {
      return type.isRecord() ? super.subtypeName(type) : Optional.empty();
    }
    return Optional.of(subclass.name().isEmpty() ? type.getSimpleName() : subclass.name());
  }

  @Override
  public boolean runsAfterLoad(Method method) {
    if (Stream.of(method.getParameters()).anyMatch(p -> p.isAnnotationPresent(AlsoLoad.class))) {
      throw new MappingException(
          "Method "
              + method.getDeclaringClass().getSimpleName()
              + "."
              + method.getName()
              + " takes an @AlsoLoad parameter, which Kindred does not follow. Load it into an @IgnoreSave field, and move it in an @OnLoad method.");
    }
    return method.isAnnotationPresent(OnLoad.class) || super.runsAfterLoad(method);
  }

  @Override
  public boolean runsBeforeSave(Method method) {
    return method.isAnnotationPresent(OnSave.class) || super.runsBeforeSave(method);
  }

  /** Applies the conditions on fields, which depend on each object, and names the subclass. */
  @Override
  public Optional<BiFunction<Object, Entity, Entity>> finisher(Class<?> type, boolean indexed) {
    if (!type.isRecord()
        && Stream.of(type.getDeclaredConstructors())
            .noneMatch(each -> each.getParameterCount() == 0)) {
      // Its fields are likely final, and Objectify stores none of those.
      throw new MappingException(
          "Objectify needs " + type.getName() + " to have a constructor without parameters");
    }
    List<Condition> conditions = new ArrayList<>();
    List<String> unindexed = new ArrayList<>();
    for (Field field : fields(type)) {
      boolean inherited = indexed(field.getDeclaringClass()).orElse(indexed);
      if (role(field) == Role.PROPERTY && isConditional(field)) {
        conditions.add(
            new Condition(
                propertyName(field),
                new FieldProperty(factory, field.getDeclaringClass(), field),
                hasIndexCondition(field),
                inherited));
      }
      if (!indexed(field).orElse(inherited) && nestsMark(field.getGenericType(), new HashSet<>())) {
        unindexed.add(propertyName(field));
      }
    }
    List<String> indexedTypes =
        lineage(type).stream()
            .filter(ObjectifyClasses::isIndexedSubclass)
            .map(owner -> subtypeName(owner).orElseThrow())
            .toList();
    String name = type.isAnnotationPresent(Subclass.class) ? subtypeName(type).orElseThrow() : null;
    if (conditions.isEmpty() && name == null && unindexed.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        (object, entity) -> {
          Entity.Builder finished = entity.toBuilder();
          // Such a property carries no mark, as that would cover the indexed fields in it.
          unindexed.stream()
              .filter(each -> entity.has(each) && entity.get(each) == null)
              .forEach(each -> finished.setUnindexed(each, null));
          conditions.forEach(condition -> condition.apply(object, entity, finished));
          if (name != null) {
            finished.setUnindexed(TYPE, name);
          }
          return (name == null || indexedTypes.isEmpty()
                  ? finished
                  : finished.set(INDEXED_TYPES, indexedTypes, false))
              .build();
        });
  }

  @Override
  public Set<String> addedProperties(Class<?> type) {
    return subclasses.stream()
            .anyMatch(
                other ->
                    isIndexedSubclass(other)
                        && (type.isAssignableFrom(other) || other.isAssignableFrom(type)))
        ? Set.of(INDEXED_TYPES)
        : Set.of();
  }

  /** A field whose annotations carry conditions, which Objectify's own code evaluates. */
  private record Condition(
      String name, FieldProperty property, boolean decidesIndex, boolean inherited) {
    void apply(Object object, Entity entity, Entity.Builder finished) {
      if (!property.isSaved(object)) {
        finished.remove(name);
      } else if (decidesIndex && entity.has(name)) {
        Boolean indexed = property.getIndexInstruction(object);
        finished.set(name, entity.get(name), !Objects.requireNonNullElse(indexed, inherited));
      }
    }
  }

  /** Whether values of a type can hold a class or a field that says whether it is indexed. */
  private boolean nestsMark(Type type, Set<Type> seen) {
    Class<?> raw = TypeToken.of(type).getRawType();
    if (!seen.add(type) || values.isKnown(raw)) {
      return false;
    } else if (contents(type).anyMatch(part -> nestsMark(part, seen))) {
      return true;
    } else if (raw.getName().startsWith("java.") || raw.isEnum()) {
      return false;
    }
    return Stream.concat(Stream.of(raw), subtypes(raw).stream())
        .anyMatch(
            owner ->
                lineage(owner).stream().anyMatch(each -> isMarked(each) || isIndexedSubclass(each))
                    || fields(owner).stream()
                        .anyMatch(
                            field -> isMarked(field) || nestsMark(field.getGenericType(), seen)));
  }
}
