package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.MappingProfile;
import dev.kindred.ValueType;
import dev.kindred.spi.support.EntityLayout;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record, a class or a hierarchy of them, stored as an entity. */
final class ObjectCodec extends Codec {
  private final String typeProperty;
  private final Map<Class<?>, Shape> byClass = new LinkedHashMap<>();
  private final Map<String, Shape> byName = new HashMap<>();

  private final List<String> formerTypeNames = new ArrayList<>();

  // Set once by define. A field that leads back here meanwhile sees the cautious answers.
  private @Nullable Shape base;
  private boolean hierarchy;
  private boolean nestsIndexed = true;
  private boolean forgets = true;

  ObjectCodec(String typeProperty) {
    this.typeProperty = typeProperty;
  }

  /** {@code root} is whether the objects are stored under keys of their own. */
  void define(JavaType type, boolean indexed, boolean root, Codecs codecs) {
    hierarchy = !codecs.profile.subtypes(type.raw()).isEmpty();
    add(type, indexed, root, codecs);
    if (byClass.isEmpty()) {
      throw new Misfit(
          "needs the abstract type "
              + type.raw().getName()
              + " to be sealed, or to have a Converter");
    }
    base = byClass.get(type.raw());
    nestsIndexed =
        shapes().stream()
                .flatMap(shape -> Arrays.stream(shape.properties.slots))
                .anyMatch(slot -> !slot.marked)
            || shapes().stream().anyMatch(shape -> !shape.added.isEmpty());
    forgets = shapes().stream().anyMatch(Shape::forgets);
  }

  private void add(JavaType type, boolean inherited, boolean root, Codecs codecs) {
    MappingProfile profile = codecs.profile;
    Class<?> raw = type.raw();

    if (!Modifier.isAbstract(raw.getModifiers()) && !byClass.containsKey(raw)) {
      Shape shape = new Shape(type, inherited, root, hierarchy ? typeProperty : null, codecs);
      byClass.put(raw, shape);
      List<String> names = new ArrayList<>(profile.formerNames(raw));
      formerTypeNames.addAll(names);
      profile.subtypeName(raw).ifPresent(names::add);
      for (String name : names) {
        if (byName.put(name, shape) != null) {
          throw new Misfit("has two subtypes named " + name + ". Rename one with @StoredAs");
        }
      }
    }
    boolean below =
        profile.marksCoverAllBelow() ? profile.indexed(raw).orElse(inherited) : inherited;
    profile.subtypes(raw).forEach(subclass -> add(type.subtype(subclass), below, root, codecs));
  }

  List<Shape> shapes() {
    return List.copyOf(byClass.values());
  }

  Shape shapeOf(Object object) {
    Shape shape =
        base != null && base.type == object.getClass() ? base : byClass.get(object.getClass());
    if (shape == null) {
      throw new Misfit(
          "cannot hold a "
              + object.getClass().getName()
              + ", whose own fields would be lost. Make its superclass sealed");
    }
    return shape;
  }

  /** The shape that an entity was saved from, or null if its subtype is unknown. */
  @Nullable Shape storedShape(Entity entity) {
    Object name = hierarchy ? entity.get(typeProperty) : null;
    return name == null ? base : byName.get(name.toString());
  }

  String typeProperty() {
    return typeProperty;
  }

  @Override
  Object save(Object value, Saving saving) {
    saving.enter();
    Shape shape = shapeOf(value);
    Entity saved = shape.save(shape.prepare(value), null, saving);
    saving.spend(EntityLayout.of(saved).byteSize());
    saving.leave();
    return saved;
  }

  @Override
  Object load(Object stored, Loading loading) {
    if (!(stored instanceof Entity entity)) {
      throw Misfit.type(stored, ValueType.ENTITY);
    }
    Shape shape = storedShape(entity);
    if (shape == null) {
      throw new Misfit("names none of the subtypes " + byName.keySet());
    }
    return shape.load(entity, loading);
  }

  @Override
  ValueType storedType() {
    return ValueType.ENTITY;
  }

  @Override
  boolean nestsIndexed() {
    return nestsIndexed;
  }

  @Override
  boolean forgets() {
    return forgets;
  }

  @Override
  @Nullable Object keep(@Nullable Object saved, @Nullable Object stored) {
    if (saved instanceof Entity fresh && stored instanceof Entity old) {
      Shape shape = storedShape(fresh);
      if (shape != null && shape == storedShape(old)) {
        return shape.keep(fresh, old, shape);
      }
    }
    return saved;
  }

  @Override
  @Nullable Object identity(@Nullable Object stored) {
    if (stored instanceof Entity entity) {
      Shape shape = storedShape(entity);
      return shape == null ? stored : shape.identity(entity);
    }
    return stored;
  }

  @Override
  boolean dropsFrom(@Nullable Object stored) {
    if (stored instanceof Entity entity) {
      Shape shape = storedShape(entity);
      return shape != null && shape.dropsFrom(entity);
    }
    return false;
  }

  @Override
  boolean hasId() {
    return byClass.values().stream().allMatch(Shape::hasId);
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    if (path.isEmpty()) {
      targets.add(new Target(this, indexed));
    } else if (hierarchy && path.equals(typeProperty)) {
      targets.add(new Target(ScalarCodec.anyOnceStoredAs(formerTypeNames), indexed));
    }
    for (Shape shape : byClass.values()) {
      for (Slot slot : shape.properties.slots) {
        int end = slot.name.length();
        if (path.equals(slot.name)
            || (path.length() > end + 1 && path.startsWith(slot.name + "."))) {
          List<Target> found = new ArrayList<>();
          slot.codec.resolve(
              path.substring(Math.min(end + 1, path.length())), indexed && !slot.marked, found);
          found.forEach(target -> targets.add(target.below(slot)));
        }
      }
      if (shape.added.contains(path)) {
        targets.add(new Target(ScalarCodec.ANY, indexed));
      }
    }
  }
}
