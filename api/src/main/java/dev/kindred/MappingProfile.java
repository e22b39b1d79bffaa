package dev.kindred;

import dev.kindred.internal.mapping.ClassMapper;
import dev.kindred.internal.mapping.EmbeddedMapper;
import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The conventions by which classes are mapped. Add converters to {@link #defaults()}, or extend
 * this class to read another library's annotations and store what that library stores. The methods
 * are asked while a class is first mapped, never for each object. Immutable and thread-safe.
 */
public class MappingProfile implements Cloneable {
  private static final MappingProfile DEFAULTS = new MappingProfile();

  /** What a field stands for. */
  public enum Role {
    PROPERTY,
    ID,
    PARENT,
    NAMESPACE,
    EXTRA,
    NOT_STORED
  }

  private Map<Class<?>, Converter<?, ?>> converters = Map.of();
  private ClassValue<Mapper<?>> mappers = byClass(ClassMapper::of);
  private ClassValue<EmbeddedMapper> embedded = byClass(EmbeddedMapper::new);

  protected MappingProfile() {}

  /** Kindred's own annotations and stored forms. */
  public static MappingProfile defaults() {
    return DEFAULTS;
  }

  /** This profile, storing every value of a class through a converter. */
  public final <J> MappingProfile withConverter(Class<J> type, Converter<J, ?> converter) {
    try {
      MappingProfile copy = (MappingProfile) clone();
      copy.converters = new HashMap<>(converters);
      copy.converters.put(MethodType.methodType(type).wrap().returnType(), converter);
      copy.mappers = copy.byClass(ClassMapper::of);
      copy.embedded = copy.byClass(EmbeddedMapper::new);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * The mapper of a class, which is made once.
   *
   * @throws MappingException if the class cannot be mapped
   */
  @SuppressWarnings("unchecked")
  public final <T> Mapper<T> mapper(Class<T> type) {
    return (Mapper<T>) mappers.get(type);
  }

  /**
   * An object as the embedded entity that a field would hold. Its class needs no id.
   *
   * @throws MappingException if the class cannot be mapped
   */
  public final Entity toEmbedded(Object object) {
    return embedded.get(object.getClass()).save(object);
  }

  /**
   * The object of an embedded entity.
   *
   * @throws MappingException if the class cannot be mapped, or a value has the wrong type
   */
  public final <T> T fromEmbedded(Entity entity, Class<T> type) {
    return type.cast(embedded.get(type).load(entity));
  }

  /** Each mapper is kept with its class, so that a profile holds on to no class loader. */
  private <M> ClassValue<M> byClass(BiFunction<Class<?>, MappingProfile, M> create) {
    return new ClassValue<>() {
      @Override
      protected M computeValue(Class<?> type) {
        return create.apply(type, MappingProfile.this);
      }
    };
  }

  /** The kind of a class that is stored on its own. */
  public String kind(Class<?> type) {
    return storedName(type, type.getSimpleName());
  }

  /**
   * The kind of the key that a class's objects carry when they are nested in another. By default
   * they carry none, and their {@link Id} field is an ordinary property.
   */
  public Optional<String> nestedKind(Class<?> type) {
    return Optional.empty();
  }

  /** The role of a field that is not static. */
  public Role role(Field field) {
    if (field.isAnnotationPresent(Id.class)) {
      return Role.ID;
    } else if (field.isAnnotationPresent(Parent.class)) {
      return Role.PARENT;
    } else if (field.isAnnotationPresent(Namespace.class)) {
      return Role.NAMESPACE;
    } else if (field.isAnnotationPresent(Extra.class)) {
      return Role.EXTRA;
    }
    return field.isAnnotationPresent(NotStored.class) || Modifier.isTransient(field.getModifiers())
        ? Role.NOT_STORED
        : Role.PROPERTY;
  }

  /** The name of a field's property, or the stored name of an enum constant. */
  public String propertyName(Field field) {
    return storedName(field, field.getName());
  }

  /** Other names under which a field, an enum constant or a subtype is loaded. */
  public List<String> formerNames(AnnotatedElement fieldOrClass) {
    FormerNames names = fieldOrClass.getAnnotation(FormerNames.class);
    return names == null ? List.of() : List.of(names.value());
  }

  /**
   * Whether a field or class says that it is indexable. A field that does not say follows its
   * class, then the field that it is nested in, then {@link #indexedByDefault()}.
   */
  public Optional<Boolean> indexed(AnnotatedElement fieldOrClass) {
    if (fieldOrClass.isAnnotationPresent(Unindexed.class)) {
      return Optional.of(false);
    }
    return fieldOrClass.isAnnotationPresent(Indexed.class) ? Optional.of(true) : Optional.empty();
  }

  /**
   * How far {@link #indexed} reaches. If true, the default, what a class says also holds for the
   * fields that it inherits and for those of its subtypes, and an unindexed field is unindexed with
   * all that is nested in it. If false, a class speaks only for the fields that it declares, and a
   * nested field that says it is indexable is so.
   */
  public boolean marksCoverAllBelow() {
    return true;
  }

  public boolean indexedByDefault() {
    return true;
  }

  /** The converter of a whole field, if it has its own. */
  public Optional<Converter<?, ?>> converter(Field field) {
    Convert convert = field.getAnnotation(Convert.class);
    return convert == null
        ? Optional.empty()
        : Optional.of(ClassMapper.instantiate(convert.value()));
  }

  /**
   * The converter of a class, wherever it occurs; a primitive is asked for as its wrapper. It takes
   * the place of the built-in form, so this is where to change how enums, dates or floats are
   * stored.
   */
  public Optional<Converter<?, ?>> converter(Class<?> type) {
    return Optional.ofNullable(converters.get(type));
  }

  /**
   * Which values of a field, as they are in Java, leave its property absent: null or an empty
   * collection, say. By default none do.
   */
  public Optional<Predicate<@Nullable Object>> omitted(Field field) {
    return Optional.empty();
  }

  /** The classes that may stand in for a class. By default those that a sealed class permits. */
  public List<Class<?>> subtypes(Class<?> type) {
    return type.isSealed() ? List.of(type.getPermittedSubclasses()) : List.of();
  }

  /** The property that names the subtype. Without it, an entity loads as the base class. */
  public String subtypeProperty() {
    return "_type";
  }

  /** The stored name of one class in a hierarchy; empty to store none. */
  public Optional<String> subtypeName(Class<?> type) {
    return Optional.of(storedName(type, type.getSimpleName()));
  }

  public boolean runsAfterLoad(Method method) {
    return method.isAnnotationPresent(AfterLoad.class);
  }

  public boolean runsBeforeSave(Method method) {
    return method.isAnnotationPresent(BeforeSave.class);
  }

  /**
   * A last change to each entity made from an object of a class, nested ones too, for what the
   * other methods cannot say. By default there is none.
   */
  public Optional<BiFunction<Object, Entity, Entity>> finisher(Class<?> type) {
    return Optional.empty();
  }

  /**
   * As {@link #finisher(Class)}, for one place where the class is used.
   *
   * @param indexed whether fields are indexable there unless they or their class say otherwise
   */
  public Optional<BiFunction<Object, Entity, Entity>> finisher(Class<?> type, boolean indexed) {
    return finisher(type);
  }

  /**
   * The indexable properties that the {@link #finisher} adds, which queries may name and a put does
   * not keep.
   */
  public Set<String> addedProperties(Class<?> type) {
    return Set.of();
  }

  private static String storedName(AnnotatedElement element, String javaName) {
    StoredAs name = element.getAnnotation(StoredAs.class);
    return name == null ? javaName : name.value();
  }
}
