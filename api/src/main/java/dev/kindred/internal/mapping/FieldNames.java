package dev.kindred.internal.mapping;

import dev.kindred.Getter;
import dev.kindred.IgnoreCase;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Gives the stored names of the fields of one class that getters refer to. Thread-safe. */
public final class FieldNames {
  /** {@code indexedPath} is what indexes and queries use in place of {@code path}. */
  private record Name(Class<?> owner, String path, String indexedPath) {}

  private final Class<?> type;
  private final MappingProfile profile;

  /** By the class of the getter, of which there is one for each place in the source. */
  private final Map<Class<?>, Name> known = new ConcurrentHashMap<>();

  public FieldNames(Class<?> type, MappingProfile profile) {
    this.type = type;
    this.profile = profile;
  }

  public Class<?> type() {
    return type;
  }

  /** The dotted path under which a field is stored. */
  public String path(Getter<?, ?> getter) {
    return own(getter).path;
  }

  /** The dotted path that indexes and queries use for a field. */
  public String indexedPath(Getter<?, ?> getter) {
    return own(getter).indexedPath;
  }

  private Name own(Getter<?, ?> getter) {
    Name name = name(getter);
    if (!type.isAssignableFrom(name.owner) && !name.owner.isAssignableFrom(type)) {
      throw new MappingException(
          name.owner.getSimpleName() + "." + name.path + " is no field of " + type.getSimpleName());
    }
    return name;
  }

  private Name name(Getter<?, ?> getter) {
    if (getter instanceof GetterPath<?, ?> nested) {
      Name outer = name(nested.outer());
      Name inner = name(nested.inner());
      return new Name(
          outer.owner, outer.path + "." + inner.path, outer.path + "." + inner.indexedPath);
    }
    Class<?> key = GetterTarget.identity(getter);
    Name name = known.get(key);
    if (name == null) {
      name = find(GetterTarget.of(getter));
      known.put(key, name);
    }
    return name;
  }

  private Name find(GetterTarget target) {
    String method = target.name();
    String bean = method.replaceFirst("^(get|is)(?=\\p{Lu})", "");
    List<Field> fields =
        fields(target.owner().isAssignableFrom(type) ? type : target.owner()).toList();
    Field field =
        Stream.concat(
                fields.stream().filter(each -> each.getName().equals(method)),
                fields.stream().filter(each -> each.getName().equalsIgnoreCase(bean)))
            .findFirst()
            .orElseThrow(
                () ->
                    new MappingException(
                        target.owner().getSimpleName()
                            + "::"
                            + method
                            + " is not the getter of a field, so nothing is stored for it"));
    String path = profile.propertyName(field);
    return new Name(
        target.owner(),
        path,
        field.isAnnotationPresent(IgnoreCase.class) ? path + Slot.FOLDED : path);
  }

  /** The fields of a class, and then those of its subtypes. */
  private Stream<Field> fields(Class<?> owner) {
    return Stream.concat(
        Members.fields(JavaType.of(owner)).keySet().stream(),
        profile.subtypes(owner).stream().flatMap(this::fields));
  }
}
