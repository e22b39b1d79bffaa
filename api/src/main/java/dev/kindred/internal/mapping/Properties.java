package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.support.EntityLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where the fields of one class lie in the entities that it writes and reads. */
final class Properties {
  private static final int MAX_LAYOUTS = 256;

  /** The positions of the slots in one stored layout. */
  static final class Binding {
    final EntityLayout layout;

    /** For each slot, the position of its current name or else a former one, or a negative. */
    final int[] positions;

    /** For each slot, the positions of its other names that are present too. */
    final int[][] rivals;

    /** The positions of the properties that the class does not know. */
    final int[] unknown;

    private Binding(Entity entity, Slot[] slots, Set<String> known) {
      layout = EntityLayout.of(entity);
      positions = new int[slots.length];
      rivals = new int[slots.length][];
      for (int i = 0; i < slots.length; i++) {
        int[] present =
            IntStream.concat(
                    IntStream.of(layout.positionOf(slots[i].name)),
                    slots[i].formerNames.stream().mapToInt(layout::positionOf))
                .filter(position -> position >= 0)
                .toArray();
        positions[i] = present.length == 0 ? -1 : present[0];
        rivals[i] = present.length == 0 ? present : Arrays.copyOfRange(present, 1, present.length);
      }
      unknown =
          IntStream.range(0, entity.size())
              .filter(i -> !known.contains(EntityLayout.nameAt(entity, i)))
              .toArray();
    }
  }

  /** The fields that are stored as properties, by name. */
  final Slot[] slots;

  private final Set<String> known = new HashSet<>();
  private final Set<String> marked;
  private final EntityLayout layout;
  private final int[] written;
  private final @Nullable String typeName;
  private final int typePosition;
  private final Map<List<String>, EntityLayout> partialLayouts = new ConcurrentHashMap<>();
  private final Map<List<String>, Binding> bindings = new ConcurrentHashMap<>();

  // Read without a lock: a stale value costs a look-up, and a Binding's fields are final.
  private @Nullable Binding latest;

  /**
   * {@code typeProperty} is null outside a hierarchy, and {@code typeName} if none is stored.
   * {@code others} are names that have no slot, but are not unknown.
   */
  Properties(
      List<Slot> fields,
      @Nullable String typeProperty,
      @Nullable String typeName,
      Set<String> others) {
    slots = fields.stream().sorted(Comparator.comparing(slot -> slot.name)).toArray(Slot[]::new);
    List<String> names = new ArrayList<>();
    if (typeProperty != null) {
      known.add(typeProperty);
      if (typeName != null) {
        names.add(typeProperty);
      }
    }
    for (Slot slot : slots) {
      addName(slot, slot.name);
      slot.formerNames.forEach(name -> addName(slot, name));
      names.add(slot.name);
    }
    known.addAll(others);
    this.marked =
        fields.stream().filter(s -> s.marked).map(s -> s.name).collect(Collectors.toSet());
    this.layout = EntityLayout.of(names, marked);
    this.written = Arrays.stream(slots).mapToInt(slot -> layout.positionOf(slot.name)).toArray();
    this.typeName = typeName;
    this.typePosition = typeProperty == null ? -1 : layout.positionOf(typeProperty);
  }

  private void addName(Slot slot, String name) {
    try {
      EntityLayout.checkName(name);
    } catch (InvalidInputException e) {
      throw slot.error("has a name that cannot be stored: " + e.getMessage());
    }
    if (!known.add(name)) {
      throw slot.error("uses the property name " + name + ", which is taken");
    }
  }

  boolean knows(String name) {
    return known.contains(name);
  }

  /** The entity of an object's fields. */
  Entity save(Object object, @Nullable Key key, Saving saving) {
    @Nullable Object[] values = new Object[slots.length + (typePosition < 0 ? 0 : 1)];
    List<String> present = null;
    for (int i = 0; i < slots.length; i++) {
      Slot slot = slots[i];
      Object value = slot.get(object);
      if (slot.omitted != null && slot.omitted.test(value)) {
        present = present == null ? new ArrayList<>(layout.names()) : present;
        present.remove(slot.name);
      } else {
        values[written[i]] = slot.save(value, saving);
      }
    }
    if (typePosition >= 0) {
      values[typePosition] = typeName;
    }
    return present == null ? layout.entity(key, values) : only(present, key, values);
  }

  private Entity only(List<String> names, @Nullable Key key, @Nullable Object[] values) {
    EntityLayout partial = partialLayouts.get(names);
    if (partial == null) {
      partial = remember(partialLayouts, names, EntityLayout.of(names, marked));
    }
    @Nullable Object[] held = new Object[names.size()];
    for (int i = 0; i < held.length; i++) {
      held[i] = values[layout.positionOf(names.get(i))];
    }
    return partial.entity(key, held);
  }

  Binding bind(Entity entity) {
    Binding binding = latest;
    if (binding != null
        && (binding.layout == EntityLayout.of(entity) || sameNames(binding, entity))) {
      return binding;
    }
    binding = bindings.get(entity.names());
    if (binding == null) {
      binding = remember(bindings, entity.names(), new Binding(entity, slots, known));
    }
    latest = binding;
    return binding;
  }

  private static boolean sameNames(Binding binding, Entity entity) {
    List<String> names = binding.layout.names();
    if (names.size() != entity.size()) {
      return false;
    }
    for (int i = 0; i < entity.size(); i++) {
      if (!EntityLayout.nameAt(entity, i).equals(names.get(i))) {
        return false;
      }
    }
    return true;
  }

  private static <V> V remember(Map<List<String>, V> cache, List<String> names, V value) {
    if (cache.size() >= MAX_LAYOUTS) {
      cache.clear();
    }
    cache.put(names, value);
    return value;
  }
}
