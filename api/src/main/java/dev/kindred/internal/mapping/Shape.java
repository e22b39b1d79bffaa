package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.MappingProfile.Role;
import dev.kindred.internal.mapping.Properties.Binding;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Values;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Saves and loads the objects of one concrete class. */
final class Shape {
  /** Stands for a field that gets its default. */
  private static final Object UNSET = new Object();

  final Class<?> type;
  final Properties properties;

  /** The fields that make up the key; null in a nested class. */
  final @Nullable KeyFields keyFields;

  private final Slot[] slots;
  private final @Nullable Slot id;
  private final @Nullable Slot extra;
  private final boolean isRecord;
  private final MethodHandle constructor;
  private final List<MethodHandle> beforeSave;
  private final List<MethodHandle> afterLoad;
  private final @Nullable BiFunction<Object, Entity, Entity> finisher;

  /** {@code typeProperty} is null unless the class is one of a hierarchy. */
  Shape(
      JavaType javaType,
      boolean indexed,
      boolean root,
      @Nullable String typeProperty,
      Codecs codecs) {
    MappingProfile profile = codecs.profile;
    type = javaType.raw();
    isRecord = type.isRecord();
    constructor = Members.constructor(type);
    beforeSave = Members.hooks(type, profile::runsBeforeSave);
    afterLoad = Members.hooks(type, profile::runsAfterLoad);
    finisher = profile.finisher(type).orElse(null);
    List<Slot> all = new ArrayList<>();
    boolean inherited = profile.indexed(type).orElse(indexed);
    Members.fields(javaType)
        .forEach(
            (Field field, JavaType fieldType) -> {
              Role role = profile.role(field);
              if (isRecord || role != Role.NOT_STORED) {
                boolean byClass = profile.indexed(field.getDeclaringClass()).orElse(inherited);
                all.add(new Slot(field, fieldType, role, all.size(), byClass, codecs));
              }
            });
    slots = all.toArray(Slot[]::new);
    id = only(all, Role.ID);
    extra = only(all, Role.EXTRA);
    if (extra != null && extra.field.getType() != Entity.class) {
      throw extra.error("is marked @Extra, so it must be an Entity");
    }
    keyFields =
        root ? new KeyFields(type, id, only(all, Role.PARENT), only(all, Role.NAMESPACE)) : null;
    properties =
        new Properties(
            all.stream()
                .filter(slot -> slot.role != Role.NOT_STORED && slot.role != Role.EXTRA)
                .filter(slot -> !root || slot.role == Role.PROPERTY)
                .toList(),
            typeProperty,
            typeProperty == null ? null : profile.subtypeName(type).orElse(null));
  }

  private static @Nullable Slot only(List<Slot> slots, Role role) {
    List<Slot> found = slots.stream().filter(slot -> slot.role == role).toList();
    if (found.size() > 1) {
      throw found.get(1).error("is the second with the role " + role + "; a class takes one");
    }
    return found.isEmpty() ? null : found.get(0);
  }

  /** The object to save in place of the given one, once its hooks have run. */
  Object prepare(Object object) {
    return Members.run(beforeSave, object);
  }

  /** The entity of a {@linkplain #prepare prepared} object. */
  Entity save(Object object, @Nullable Key key, int depth) {
    Entity entity = properties.save(object, key, depth);
    if (extra != null && extra.get(object) instanceof Entity carried) {
      entity = withUnknown(entity, carried, this);
    }
    return finisher == null ? entity : finisher.apply(object, entity);
  }

  /** Adds the properties of {@code source} that neither this class nor {@code owner} knows. */
  private Entity withUnknown(Entity entity, Entity source, Shape owner) {
    Entity.Builder merged = null;
    for (int i = 0; i < source.size(); i++) {
      String name = EntityLayout.nameAt(source, i);
      if (!properties.knows(name) && !owner.properties.knows(name) && !entity.has(name)) {
        merged = merged == null ? entity.toBuilder() : merged;
        merged.set(name, EntityLayout.valueAt(source, i), EntityLayout.isUnindexedAt(source, i));
      }
    }
    return merged == null ? entity : merged.build();
  }

  /**
   * A saved entity with what loading dropped of the stored one, which is of shape {@code owner}.
   */
  Entity keep(Entity saved, Entity stored, Shape owner) {
    Binding binding = properties.bind(stored);
    Entity kept = saved;
    for (int i = 0; i < properties.slots.length; i++) {
      Slot slot = properties.slots[i];
      if (binding.positions[i] >= 0 && slot.codec.forgets()) {
        Object value = saved.get(slot.name);
        int position = binding.positions[i];
        Object merged =
            slot.keep(
                value,
                slot.marked
                    ? EntityLayout.valueAt(stored, position)
                    : Values.withMarkInside(stored, EntityLayout.nameAt(stored, position)));
        if (!Objects.equals(merged, value)) {
          kept = kept.toBuilder().set(slot.name, merged).build();
        }
      }
    }
    return binding.unknown.length == 0 ? kept : withUnknown(kept, stored, owner);
  }

  /** See {@link Codec#dropsFrom}. */
  boolean dropsFrom(Entity stored) {
    Binding binding = properties.bind(stored);
    for (int i = 0; i < properties.slots.length; i++) {
      int position = binding.positions[i];
      if (position >= 0
          && properties.slots[i].codec.dropsFrom(EntityLayout.valueAt(stored, position))) {
        return true;
      }
    }
    return extra == null
        && Arrays.stream(binding.unknown).anyMatch(i -> EntityLayout.valueAt(stored, i) != null);
  }

  boolean forgets() {
    return extra == null || Arrays.stream(properties.slots).anyMatch(slot -> slot.codec.forgets());
  }

  /** Whether an object holds all that was stored with it, as far as its own properties go. */
  boolean carriesExtra(Object object) {
    return extra != null && extra.get(object) != null;
  }

  boolean hasId() {
    return id != null;
  }

  /** See {@link Codec#identity}. */
  Object identity(Entity stored) {
    Binding binding = properties.bind(stored);
    List<@Nullable Object> identity = new ArrayList<>();
    Map<String, Object> names = new HashMap<>();
    for (int i = 0; i < properties.slots.length; i++) {
      Slot slot = properties.slots[i];
      if (id == null || slot == id) {
        int position = binding.positions[i];
        Object value = position < 0 ? null : EntityLayout.valueAt(stored, position);
        // An absent property is written back as its default, and is still the same element.
        boolean isDefault =
            value == null
                || value.equals(
                    slot.save(slot.zero != null ? slot.zero : slot.codec.ofAbsent(), 0));
        identity.add(isDefault ? null : slot.codec.identity(value));
        if (value != null && slot.codec.isName()) {
          names.put(slot.name, value);
        }
      }
    }
    return new Pairing.Fields(type, identity, names);
  }

  /** The object of an entity. Throws {@link Misfit} if mismatches keep it from being made. */
  Object load(Entity entity, Loading loading) {
    int before = loading.count();
    Binding binding = properties.bind(entity);
    @Nullable Object[] values = new Object[slots.length];
    Arrays.fill(values, UNSET);
    for (int i = 0; i < properties.slots.length; i++) {
      Slot slot = properties.slots[i];
      int position = binding.positions[i];
      if (position >= 0) {
        Object stored = EntityLayout.valueAt(entity, position);
        for (int rival : binding.rivals[i]) {
          stored = agree(slot, stored, EntityLayout.valueAt(entity, rival), loading);
        }
        values[slot.index] =
            stored != null && slot.codec.isPlain(stored)
                ? stored
                : loadField(slot, stored, loading);
      } else if (loading.strict && slot.omitted == null) {
        loading.add(slot.name, new Misfit("is absent"));
      }
    }
    if (extra != null) {
      values[extra.index] = unknown(entity, binding);
    } else if (loading.strict) {
      for (int position : binding.unknown) {
        loading.add(
            EntityLayout.nameAt(entity, position),
            new Misfit("has no field in " + type.getSimpleName()));
      }
    }
    if (keyFields != null) {
      keyFields.load(entity.key(), values, loading);
    }
    try {
      return Members.run(afterLoad, isRecord ? makeRecord(values) : makeObject(values));
    } catch (RuntimeException e) {
      String problem = "was refused by the constructor or a hook of " + type.getSimpleName();
      if (loading.count() > before) {
        throw new Misfit(problem, e);
      }
      throw new MappingException("The entity " + loading.key() + " " + problem, e);
    }
  }

  private static @Nullable Object agree(
      Slot slot, @Nullable Object value, @Nullable Object rival, Loading loading) {
    if (value != null && rival != null && !value.equals(rival)) {
      loading.add(slot.name, new Misfit("has another value under a former name"));
    }
    return value == null ? rival : value;
  }

  private static @Nullable Object loadField(Slot slot, @Nullable Object stored, Loading loading) {
    if (stored == null) {
      if (slot.zero == null) {
        return slot.codec.ofNull();
      } else if (loading.strict) {
        loading.add(slot.name, new Misfit("is null, but its field is primitive"));
      }
      return UNSET;
    }
    int before = loading.count();
    try {
      Object value = slot.codec.load(stored, loading);
      loading.nest(before, slot.name);
      return value;
    } catch (Misfit e) {
      loading.nest(before, slot.name);
      loading.add(slot.name, e);
      return UNSET;
    }
  }

  private static Entity unknown(Entity entity, Binding binding) {
    Entity.Builder unknown = Entity.embedded();
    for (int i : binding.unknown) {
      unknown.set(
          EntityLayout.nameAt(entity, i),
          EntityLayout.valueAt(entity, i),
          EntityLayout.isUnindexedAt(entity, i));
    }
    return unknown.build();
  }

  private Object makeRecord(@Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      if (values[i] == UNSET) {
        values[i] = slots[i].zero != null ? slots[i].zero : slots[i].codec.ofAbsent();
      }
    }
    return Members.construct(constructor, values);
  }

  private Object makeObject(@Nullable Object[] values) {
    Object object = Members.construct(constructor, new Object[0]);
    for (Slot slot : slots) {
      if (values[slot.index] != UNSET) {
        slot.set(object, values[slot.index]);
      } else if (slot.get(object) == null) {
        slot.set(object, slot.codec.ofNull());
      }
    }
    return object;
  }
}
