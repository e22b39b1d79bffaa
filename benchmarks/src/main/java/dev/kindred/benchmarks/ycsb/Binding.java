package dev.kindred.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import dev.kindred.benchmarks.WallClock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

/**
 * YCSB's {@link DB} for the core workloads, which read whole records of ten strings and never
 * delete. Every contender pays alike for YCSB's result maps, which are filled here.
 */
abstract class Binding extends DB {
  static final String TABLE = "usertable";
  static final List<String> FIELDS = IntStream.range(0, 10).mapToObj(i -> "field" + i).toList();

  /** A stored record, by position in {@link #FIELDS}. */
  interface Row {
    @Nullable String field(int position) throws Exception;
  }

  /** Takes each row that a read finds. */
  interface Rows {
    void add(Row row) throws Exception;
  }

  private final String library;

  Binding(String library) {
    this.library = library;
  }

  String library() {
    return library;
  }

  /** Fills the table, untimed. */
  void putAll(Map<String, List<String>> records) throws Exception {
    for (var record : records.entrySet()) {
      put(record.getKey(), record.getValue());
    }
  }

  /** Reads a record that exists. */
  abstract void get(String key, Rows rows) throws Exception;

  /** Reads records in key order, starting at a key. */
  abstract void range(String from, int count, Rows rows) throws Exception;

  /** Changes one field, and loses no concurrent change to another. */
  abstract void set(String key, int field, String value) throws Exception;

  /** Stores a new record, and need not check that it is new. */
  abstract void put(String key, List<String> values) throws Exception;

  @Override
  public final Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    run(() -> get(key, row -> copy(row, result)));
    return result.isEmpty() ? Status.NOT_FOUND : Status.OK;
  }

  @Override
  @SuppressWarnings("NonApiType") // YCSB's signature
  public final Status scan(
      String table,
      String from,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    run(() -> range(from, count, row -> result.add(copy(row, new HashMap<>()))));
    return result.isEmpty() ? Status.NOT_FOUND : Status.OK;
  }

  @Override
  public final Status update(String table, String key, Map<String, ByteIterator> values) {
    values.forEach((name, value) -> run(() -> set(key, FIELDS.indexOf(name), value.toString())));
    return Status.OK;
  }

  @Override
  public final Status insert(String table, String key, Map<String, ByteIterator> values) {
    run(() -> put(key, FIELDS.stream().map(values::get).map(Object::toString).toList()));
    return Status.OK;
  }

  @Override
  public final Status delete(String table, String key) {
    return Status.NOT_IMPLEMENTED;
  }

  private static <M extends Map<String, ByteIterator>> M copy(Row row, M record) throws Exception {
    for (int i = 0; i < FIELDS.size(); i++) {
      record.put(FIELDS.get(i), new StringByteIterator(requireNonNull(row.field(i))));
    }
    return record;
  }

  private void run(WallClock.Work work) {
    try {
      work.run();
    } catch (Exception e) {
      throw new IllegalStateException(library + " failed", e);
    }
  }
}
