package dev.kindred.benchmarks.patterns;

import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;

/** What the cache saves and costs, and how busy task workers stay. */
public final class PatternsSuite implements Suite {
  @Override
  public void run(Results results) throws Exception {
    if (Selection.wants("cache")) {
      CacheCases.run(results);
    }
    if (Selection.wants("tasks")) {
      WorkerCapacity.run(results);
    }
  }
}
