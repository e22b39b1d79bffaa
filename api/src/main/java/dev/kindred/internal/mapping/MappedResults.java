package dev.kindred.internal.mapping;

import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores the objects that idempotent transactions return. A receipt names their class, so only
 * classes that are plainly data are ever made from one.
 */
public final class MappedResults {
  private final MappingProfile profile;
  private final Map<Class<?>, Codec> codecs = new ConcurrentHashMap<>();

  public MappedResults(MappingProfile profile) {
    this.profile = profile;
  }

  /** The class of a result, or that of all its elements; null if it cannot be stored so. */
  public @Nullable Class<?> classOf(Object result) {
    List<?> all = result instanceof List<?> list ? list : List.of(result);
    Class<?> type = all.isEmpty() || all.get(0) == null ? null : all.get(0).getClass();
    return type != null
            && isData(type)
            && all.stream().allMatch(each -> each != null && each.getClass() == type)
        ? type
        : null;
  }

  /** A record, a Kotlin data class or a class with an id. Type arguments would not come back. */
  private boolean isData(Class<?> type) {
    return type.getTypeParameters().length == 0
        && !Members.belongsToJdk(type)
        && (type.isRecord()
            || (KotlinClass.of(type) != null
                && Stream.of(type.getMethods())
                    .anyMatch(method -> method.getName().startsWith("component1")))
            || Members.fields(JavaType.of(type)).keySet().stream()
                .anyMatch(field -> profile.role(field) == MappingProfile.Role.ID));
  }

  /** The stored form of a result of the given {@link #classOf class}. */
  public @Nullable Object save(Object result, Class<?> type) {
    try {
      return codec(type, result).save(result, new Saving());
    } catch (Misfit e) {
      throw ClassMapper.error(type, e);
    }
  }

  /** The result that a receipt holds. */
  public Object load(Key receipt, Object stored, String className, @Nullable ClassLoader loader) {
    String committed =
        "The transaction of "
            + receipt
            + " has committed, but its result no longer loads as a "
            + className;
    try {
      Class<?> type = Class.forName(className, false, loader);
      if (!isData(type)) {
        throw new MappingException(committed);
      }
      Loading loading = new Loading(false, receipt);
      Object result = codec(type, stored).load(stored, loading);
      if (loading.count() > 0) {
        throw new MappingException(committed, loading.failure(List.of(), null));
      }
      return result;
    } catch (ClassNotFoundException | Misfit e) {
      throw new MappingException(committed, e);
    }
  }

  private Codec codec(Class<?> type, Object value) {
    Codec one =
        codecs.computeIfAbsent(type, unused -> new Codecs(profile).of(JavaType.of(type), false));
    return value instanceof List ? new ListCodec(one, list -> list) : one;
  }
}
