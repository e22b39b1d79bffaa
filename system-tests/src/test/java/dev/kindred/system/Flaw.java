package dev.kindred.system;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One mistake that a backend's author could make, and the topic of the suite that must notice. The
 * factories spare the library's own records, so that no flaw fails merely by breaking the catalog.
 */
record Flaw(String name, String topic, UnaryOperator<Backend> decorator) {
  /** Replaces commits; the function is given the sound backend. */
  interface Commit {
    Outcome apply(Backend sound, List<Mutation> mutations, Catalog catalog, Call call);
  }

  /** Replaces scans; the function is given the sound backend. */
  interface Scanner {
    ScanResult apply(Backend sound, Scan scan, Call call);
  }

  /** A flaw in commits, and so in each key of a batch. */
  static Flaw inCommit(String name, String topic, Commit commit) {
    return new Flaw(
        name,
        topic,
        sound ->
            new ForwardingBackend(sound) {
              @Override
              public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
                return mutations.stream().allMatch(mutation -> SystemKeys.isSystem(mutation.key()))
                    ? sound.commit(mutations, catalog, call)
                    : commit.apply(sound, mutations, catalog, call);
              }

              @Override
              public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
                return mutations.stream()
                    .map(each -> commit(List.of(each), catalog, call))
                    .toList();
              }
            });
  }

  static Flaw inMutation(String name, String topic, UnaryOperator<Mutation> change) {
    return inCommit(
        name,
        topic,
        (sound, mutations, catalog, call) ->
            sound.commit(mutations.stream().map(change).toList(), catalog, call));
  }

  /** A flaw in how entities are encoded. Their index entries stay right. */
  static Flaw inEntity(String name, String topic, UnaryOperator<Entity> change) {
    return inMutation(
        name,
        topic,
        put -> put.stores() == null ? put : with(put, change.apply(put.stores()), put.entries()));
  }

  /** A flaw in how the values of one type are encoded. */
  static <T> Flaw inValue(String name, Class<T> type, Function<T, Object> change) {
    return inEntity(
        name,
        "Values",
        entity -> {
          Entity.Builder changed = entity.toBuilder();
          entity.names().stream()
              .filter(property -> type.isInstance(entity.get(property)))
              .forEach(
                  property -> changed.set(property, change.apply(type.cast(entity.get(property)))));
          return changed.build();
        });
  }

  static Flaw inEntries(String name, String topic, UnaryOperator<Stream<IndexEntry>> change) {
    return inMutation(
        name,
        topic,
        put -> with(put, put.stores(), change.apply(put.entries().stream()).distinct().toList()));
  }

  static Flaw inScan(String name, String topic, Scanner scanner) {
    return new Flaw(
        name,
        topic,
        sound ->
            new ForwardingBackend(sound) {
              @Override
              public ScanResult scan(Scan scan, Call call) {
                return scanner.apply(sound, scan, call);
              }
            });
  }

  static Flaw inRows(String name, String topic, UnaryOperator<Stream<Row>> change) {
    return inScan(
        name,
        topic,
        (sound, scan, call) -> {
          ScanResult result = sound.scan(scan, call);
          return new ScanResult(
              change.apply(result.rows().stream()).toList(), result.resumeAfter());
        });
  }

  /** Answers a lookup with what another key holds, as if the two were encoded alike. */
  static Flaw inKeys(String name, UnaryOperator<Key> change) {
    return new Flaw(
        name,
        "Keys",
        sound ->
            new ForwardingBackend(sound) {
              @Override
              public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                Map<Key, Versioned<Entity>> found =
                    new HashMap<>(sound.lookup(keys, consistency, call).found());
                for (Key key : keys) {
                  Versioned<Entity> alias =
                      SystemKeys.isSystem(key) ? null : Reads.get(sound, change.apply(key), call);
                  if (alias != null) {
                    found.put(key, new Versioned<>(alias.value().withKey(key), alias.version()));
                  }
                }
                return Lookup.of(found);
              }
            });
  }

  static Mutation with(Mutation mutation, Entity entity, List<IndexEntry> entries) {
    return entity == null
        ? mutation
        : new Mutation.Put(entity, entries, mutation.expected(), mutation.bytes());
  }
}
