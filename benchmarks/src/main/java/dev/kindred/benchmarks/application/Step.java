package dev.kindred.benchmarks.application;

/**
 * What users do in a day, and how often in 100 steps. The mix was fixed before anything was
 * measured.
 */
enum Step {
  VIEW("view", 28),
  LIST("list with a total", 15),
  COUNT_VIEW("count a view", 28),
  COMMENT("comment", 10),
  EDIT("edit", 7),
  ASSIGN("assign", 6),
  OPEN("open", 5),
  IMPORT("import 50", 1);

  final String label;
  final int times;

  Step(String label, int times) {
    this.label = label;
    this.times = times;
  }

  boolean writes() {
    return this != VIEW && this != LIST;
  }
}
