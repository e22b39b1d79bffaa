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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Saves and loads the objects of one concrete class. */
final class Shape {
  final Class<?> type;
  final Properties properties;

  /** The fields that make up the key; null in a nested class. */
  final @Nullable KeyFields keyFields;

  final @Nullable Stamps stamps;

  /** The indexable properties that the profile adds. */
  final Set<String> added;

  /** The fields and the kind of the key that a nested object is stored with, if it has one. */
  private final @Nullable KeyFields nestedKey;

  private final String nestedKind;
  private final Slot[] slots;
  private final @Nullable Slot id;
  private final @Nullable Slot extra;
  private final Creator creator;
  private final Map<Slot, Boolean> zeroDefaults = new ConcurrentHashMap<>();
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
    added = profile.addedProperties(type);
    beforeSave = Members.hooks(type, profile::runsBeforeSave);
    afterLoad = Members.hooks(type, profile::runsAfterLoad);
    finisher = profile.finisher(type, indexed).orElse(null);
    List<Slot> all = new ArrayList<>();
    boolean inherited =
        profile.marksCoverAllBelow() ? profile.indexed(type).orElse(indexed) : indexed;
    Map<Field, JavaType> fields = Members.fields(javaType);
    fields.forEach(
        (field, fieldType) -> {
          Role role = profile.role(field);
          if (role != Role.NOT_STORED) {
            boolean byClass = profile.indexed(field.getDeclaringClass()).orElse(inherited);
            all.add(new Slot(field, fieldType, role, all.size(), byClass, codecs));
          }
        });
    creator = new Creator(type, List.copyOf(fields.keySet()), all);
    stamps = Stamps.of(all, root);
    slots = all.toArray(Slot[]::new);
    id = only(all, Role.ID);
    extra = only(all, Role.EXTRA);
    if (extra != null && extra.field.getType() != Entity.class) {
      throw extra.error("is marked @Extra, so it must be an Entity");
    }
    nestedKind = root ? "" : profile.nestedKind(type).orElse("");
    KeyFields key =
        root || !nestedKind.isEmpty()
            ? new KeyFields(type, id, only(all, Role.PARENT), only(all, Role.NAMESPACE))
            : null;
    keyFields = root ? key : null;
    nestedKey = root ? null : key;
    Set<String> others = new HashSet<>(added);
    if (nestedKey != null) {
      nestedKey.slots().forEach(slot -> others.add(slot.name));
    }
    properties =
        new Properties(
            all.stream()
                .flatMap(Slot::withTwin)
                .filter(slot -> key == null ? slot.role != Role.EXTRA : slot.role == Role.PROPERTY)
                .toList(),
            typeProperty,
            typeProperty == null ? null : profile.subtypeName(type).orElse(null),
            others);
  }

  private static @Nullable Slot only(List<Slot> slots, Role role) {
    return Slot.only(slots, slot -> slot.role == role, "the role " + role);
  }

  /** The object to save in place of the given one, once its hooks have run. */
  Object prepare(Object object) {
    return Members.run(beforeSave, object);
  }

  /** The entity of a {@linkplain #prepare prepared} object. */
  Entity save(Object object, @Nullable Key key, Saving saving) {
    Entity entity =
        properties.save(
            object, nestedKey == null ? key : nestedKey.keyOf(object, nestedKind, null), saving);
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
        copy(source, i, merged);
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

  /** See {@link Codec#forgets}. */
  boolean forgets() {
    return extra == null || Arrays.stream(properties.slots).anyMatch(slot -> slot.codec.forgets());
  }

  /** Whether an object holds all that was stored with it, as far as its own properties go. */
  boolean carriesExtra(Object object) {
    return extra != null && extra.get(object) != null;
  }

  /** Whether each property is made from its field alone, with no hook or finisher. */
  boolean isPlain() {
    return beforeSave.isEmpty() && afterLoad.isEmpty() && finisher == null;
  }

  boolean refusesNull(Slot slot) {
    return creator.refusesNull(slot);
  }

  /** Whether a number field loads as zero or null when its property is absent. */
  boolean startsAtZero(Slot slot, Key key) {
    return zeroDefaults.computeIfAbsent(
        slot,
        unused -> {
          try {
            Object initial = slot.get(load(Entity.builder(key).build(), new Loading(false, key)));
            return initial == null || ((Number) initial).doubleValue() == 0;
          } catch (Misfit | MappingException needsOtherFields) {
            return type.isRecord(); // whose primitives have no initializers
          }
        });
  }

  boolean hasExtra() {
    return extra != null;
  }

  boolean hasId() {
    return id != null;
  }

  /** See {@link Codec#identity}. */
  Object identity(Entity stored) {
    Binding binding = properties.bind(stored);
    List<@Nullable Object> identity = new ArrayList<>();
    Map<String, Object> names = new HashMap<>();
    if (nestedKey != null) {
      identity.add(stored.hasKey() ? stored.key() : null);
    }
    for (int i = 0; i < properties.slots.length; i++) {
      Slot slot = properties.slots[i];
      if ((id == null || slot == id) && !slot.isTwin()) {
        int position = binding.positions[i];
        Object value = position < 0 ? null : EntityLayout.valueAt(stored, position);
        // An absent property is written back as its default, and is still the same element.
        boolean isDefault =
            value == null
                || value.equals(
                    slot.save(slot.zero != null ? slot.zero : slot.codec.ofAbsent(), new Saving()));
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
    Arrays.fill(values, Creator.UNSET);
    for (int i = 0; i < properties.slots.length; i++) {
      Slot slot = properties.slots[i];
      int position = binding.positions[i];
      if (slot.isTwin()) {
        // Its name sorts after that of its field, which is therefore loaded already.
        restoreOrder(
            values, slot, position < 0 ? null : EntityLayout.valueAt(entity, position), loading);
      } else if (position >= 0) {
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
    } else if (nestedKey != null && entity.hasKey()) {
      nestedKey.load(entity.key(), values, loading);
    } else if (nestedKey != null) {
      // The first release stored these fields as properties.
      nestedKey
          .slots()
          .forEach(slot -> values[slot.index] = loadField(slot, entity.get(slot.name), loading));
    }
    if (stamps != null && stamps.revision != null) {
      values[stamps.revision.index] =
          loadField(stamps.revision, Stamps.revisionOf(entity), loading);
    }
    try {
      return Members.run(afterLoad, creator.make(values, loading));
    } catch (MappingException e) {
      throw e;
    } catch (RuntimeException e) {
      String problem = "was refused by the constructor or a hook of " + type.getSimpleName();
      if (loading.count() > before) {
        throw new Misfit(problem, e);
      }
      throw new MappingException("The entity " + loading.key() + " " + problem, e);
    }
  }

  @SuppressWarnings("unchecked")
  private void restoreOrder(
      @Nullable Object[] values, Slot twin, @Nullable Object stored, Loading loading) {
    if (slots[twin.index].codec instanceof MapCodec codec
        && values[twin.index] instanceof Map<?, ?> map
        && stored instanceof List<?> order) {
      codec.reorder((Map<Object, @Nullable Object>) map, order, loading);
    }
  }

  private static @Nullable Object agree(
      Slot slot, @Nullable Object value, @Nullable Object rival, Loading loading) {
    if (value != null && rival != null && !value.equals(rival)) {
      loading.add(slot.name, new Misfit("has another value under a former name"));
    }
    return value == null ? rival : value;
  }

  private @Nullable Object loadField(Slot slot, @Nullable Object stored, Loading loading) {
    if (stored == null) {
      if (!creator.refusesNull(slot)) {
        return slot.codec.ofNull();
      } else if (loading.strict) {
        loading.add(
            slot.name,
            new Misfit(
                "is null, but its field " + (slot.zero == null ? "cannot be" : "is primitive")));
      }
      return Creator.UNSET;
    }
    int before = loading.count();
    try {
      Object value = slot.codec.load(stored, loading);
      loading.nest(before, slot.name);
      return value;
    } catch (Misfit e) {
      loading.nest(before, slot.name);
      loading.add(slot.name, e);
      return Creator.UNSET;
    }
  }

  private static Entity unknown(Entity entity, Binding binding) {
    Entity.Builder unknown = Entity.embedded();
    for (int i : binding.unknown) {
      copy(entity, i, unknown);
    }
    return unknown.build();
  }

  private static void copy(Entity from, int position, Entity.Builder to) {
    to.set(
        EntityLayout.nameAt(from, position),
        EntityLayout.valueAt(from, position),
        EntityLayout.isUnindexedAt(from, position));
  }
}
