package dev.kindred.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What every contender must hold and answer: a sorted map. */
class Model extends Binding {

  private final NavigableMap<String, List<String>> records = new TreeMap<>();

  Model() {
    super("the model");
  }

  int size() {
    return records.size();
  }

  NavigableMap<String, List<String>> records() {
    return records;
  }

  @Override
  void get(String key, Rows rows) throws Exception {
    rows.add(requireNonNull(records.get(key))::get);
  }

  @Override
  void range(String from, int count, Rows rows) throws Exception {
    var following = records.tailMap(from).values().iterator();
    for (int i = 0; i < count && following.hasNext(); i++) {
      rows.add(following.next()::get);
    }
  }

  @Override
  void set(String key, int field, String value) {
    requireNonNull(records.get(key)).set(field, value);
  }

  @Override
  void put(String key, List<String> values) {
    records.put(key, new ArrayList<>(values));
  }
}
