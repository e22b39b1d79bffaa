package dev.kindred.spring;

import dev.kindred.patterns.NewTask;

/** Adds tasks for the thread's tenant, as part of its transaction if it has one. */
public interface Tasks {
  /** Adds a task to a queue, for its {@link TaskHandler}, and returns its id. */
  String enqueue(String queue, NewTask task);

  /** Adds a task that is due now. */
  default String enqueue(String queue, Record payload) {
    return enqueue(queue, NewTask.of(payload));
  }
}
