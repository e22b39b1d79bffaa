package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.FieldMismatchException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import java.util.List;

/** Turns objects of one class into embedded entities and back, as a field of that class is. */
public final class EmbeddedMapper {
  private final Class<?> type;
  private final Codec codec;

  public EmbeddedMapper(Class<?> type, MappingProfile profile) {
    this.type = type;
    try {
      this.codec = new Codecs(profile).of(JavaType.of(type), false);
    } catch (Misfit e) {
      throw ClassMapper.error(type, e);
    }
  }

  public Entity save(Object object) {
    try {
      if (codec.save(object, new Saving()) instanceof Entity entity) {
        return entity;
      }
      throw new MappingException(
          type.getName() + " is not stored as an embedded entity. Wrap it in a record.");
    } catch (Misfit e) {
      throw ClassMapper.error(type, e);
    }
  }

  public Object load(Entity stored) {
    try {
      Loading loading = new Loading(false, Key.incomplete(type.getSimpleName()));
      Object object = codec.load(stored, loading);
      if (loading.count() > 0) {
        FieldMismatchException cause = loading.failure(List.of(), null);
        throw new MappingException(
            "The entity does not fit " + type.getName() + ": " + cause.mismatches().get(0), cause);
      }
      return object;
    } catch (Misfit e) {
      throw ClassMapper.error(type, e);
    }
  }
}
