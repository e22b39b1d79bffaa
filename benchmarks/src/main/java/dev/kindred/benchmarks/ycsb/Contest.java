package dev.kindred.benchmarks.ycsb;

import dev.kindred.benchmarks.WallClock;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import site.ycsb.StringByteIterator;
import site.ycsb.WorkloadException;

/** Makes the same calls on several bindings, and holds them to a model. */
final class Contest {
  private final Model model = new Model();
  private final List<Binding> sides;

  /** Loads each side in YCSB's order, which is not that of the keys. */
  Contest(List<Binding> sides, int records) throws Exception {
    this.sides = sides;
    Map<String, List<String>> loaded = new LinkedHashMap<>();
    for (Call call : Recorder.load(records)) {
      call.on(model);
      String key = ((Call.Insert) call).key();
      loaded.put(key, model.records().get(key));
    }
    for (Binding side : sides) {
      side.putAll(copy(loaded));
    }
  }

  /**
   * Stores in memory must not share strings, which the collector would lay out to suit only one.
   */
  private static Map<String, List<String>> copy(Map<String, List<String>> records) {
    Map<String, List<String>> copy = new LinkedHashMap<>();
    records.forEach(
        (key, values) -> copy.put(copy(key), values.stream().map(Contest::copy).toList()));
    return copy;
  }

  private static String copy(String text) {
    return String.valueOf(text.toCharArray());
  }

  /** Runs a workload untimed, and compares every answer with the model's. */
  void check(Workload workload, int operations) throws WorkloadException {
    compare(new Recorder(workload, model.size(), operations).next(operations));
  }

  /** Compares every record with the model's, which shows that the timed writes were all kept. */
  void checkContents() {
    compare(List.of(new Call.Scan(model.records().firstKey(), model.size() + 1)));
  }

  /**
   * Returns each library's operations per second in its median round. A library that takes part in
   * several setups is given its best.
   */
  Map<String, Double> rates(Workload workload, int operations, WallClock clock) throws Exception {
    int count = clock.warmUps() + clock.rounds();
    Recorder recorder = new Recorder(workload, model.size(), count * operations);
    List<List<Call>> rounds = new ArrayList<>();
    for (int round = 0; round < count; round++) {
      List<Call> calls = recorder.next(operations);
      calls.forEach(call -> call.on(model));
      rounds.add(calls);
    }
    List<Double> millis =
        clock.millis(sides.stream().map(side -> replay(rounds.iterator(), side)).toList());
    Map<String, Double> rates = new LinkedHashMap<>();
    for (int i = 0; i < sides.size(); i++) {
      rates.merge(sides.get(i).library(), operations * 1000.0 / millis.get(i), Math::max);
    }
    return rates;
  }

  private static WallClock.Work replay(Iterator<List<Call>> rounds, Binding side) {
    return () -> rounds.next().forEach(call -> call.on(side));
  }

  private void compare(List<Call> calls) {
    for (Call call : calls) {
      List<Map<String, String>> expected = answer(call, model);
      for (Binding side : sides) {
        if (!answer(call, side).equals(expected)) {
          throw new IllegalStateException(side.library() + " gave a wrong answer to " + call);
        }
      }
    }
  }

  private static List<Map<String, String>> answer(Call call, Binding side) {
    return call.on(side).stream().map(StringByteIterator::getStringMap).toList();
  }
}
