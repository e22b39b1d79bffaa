package dev.kindred.benchmarks.memory;

import dev.kindred.benchmarks.Calls;
import dev.kindred.benchmarks.Calls.Call;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Get, put, a page and read-modify-write on 100,000 orders, and the heap that they take. */
public class MemorySuite implements Suite {
  private static final int SIZE = 100_000;
  private static final List<String> NAMES =
      List.of("entity", "record", "H2", "Nitrite", "CQEngine");
  private static final int OURS = 2;

  @Override
  public void run(Results results) throws Exception {
    long empty = heap();
    List<Workload<?>> sides = new ArrayList<>(List.of(new Workload<>(new KindredEntities(), SIZE)));
    results.figure("heap for an entity", (double) (heap() - empty) / SIZE, "bytes");
    sides.add(new Workload<>(new KindredRecords(), SIZE));
    sides.add(new Workload<>(new H2Orders(), SIZE));
    sides.add(new Workload<>(new NitriteOrders(), SIZE));
    sides.add(new Workload<>(new CqEngineOrders(), SIZE));
    // Otherwise the first collections, which are timed, would copy what was loaded.
    System.gc();

    time(results, "get", sides, side -> side::get);
    time(results, "put", sides, side -> side::put);
    time(results, "page", sides, side -> side::page);
    // CQEngine has no transactions.
    time(results, "read-modify-write", sides.subList(0, 4), side -> side::raise);
  }

  private static long heap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static void time(
      Results results, String name, List<Workload<?>> sides, Function<Workload<?>, Call> call)
      throws Exception {
    List<Call> calls = sides.stream().map(call).toList();
    Calls.micros(calls); // Five libraries have more to compile than one warm-up allows for.
    List<Double> micros = Calls.micros(calls);
    for (int ours = 0; ours < OURS; ours++) {
      for (int peer = OURS; peer < sides.size(); peer++) {
        // A get on CQEngine is a lookup in a hash map, which hands out the stored object.
        boolean hashMap = NAMES.get(peer).equals("CQEngine") && name.equals("get");
        results.lowerIsBetter(
            NAMES.get(ours) + " " + name,
            NAMES.get(peer),
            micros.get(ours),
            micros.get(peer),
            "us",
            hashMap ? 1 : 2);
      }
    }
  }
}
