package dev.kindred.benchmarks.ycsb;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Store;
import java.util.List;
import java.util.Map;

/** Entities with unindexed fields. An update is a patch. */
final class KindredBinding extends Binding {
  static final String NAME = "Kindred";

  private final Store store;

  KindredBinding(Store store) {
    super(NAME);
    this.store = store;
    store.applySchema();
  }

  @Override
  void get(String key, Rows rows) throws Exception {
    rows.add(row(store.get(Key.of(TABLE, key)).orElseThrow()));
  }

  @Override
  void range(String from, int count, Rows rows) throws Exception {
    for (Entity entity :
        store.list(Query.of(TABLE).ge(Query.KEY, Key.of(TABLE, from)).limit(count))) {
      rows.add(row(entity));
    }
  }

  @Override
  void set(String key, int field, String value) {
    store.patch(Patch.of(Key.of(TABLE, key)).setUnindexed(FIELDS.get(field), value));
  }

  @Override
  void put(String key, List<String> values) {
    store.put(entity(key, values));
  }

  @Override
  void putAll(Map<String, List<String>> records) {
    store.putAll(records.entrySet().stream().map(e -> entity(e.getKey(), e.getValue())).toList());
  }

  private static Entity entity(String key, List<String> values) {
    Entity.Builder entity = Entity.builder(Key.of(TABLE, key));
    for (int i = 0; i < FIELDS.size(); i++) {
      entity.setUnindexed(FIELDS.get(i), values.get(i));
    }
    return entity.build();
  }

  private static Row row(Entity entity) {
    return field -> entity.getString(FIELDS.get(field));
  }
}
