package dev.kindred.benchmarks.application;

import java.util.List;

/**
 * An issue tracker's storage, indexed by project and status and by assignee. No change may undo a
 * concurrent one, or be applied twice by the tracker's own retries. Thread-safe.
 */
interface Tracker {
  int PAGE = 20;

  /** The newest open issues of a project, and how many there are in all. */
  record Listing(List<Issue> page, long total) {}

  void open(Issue issue);

  void importAll(List<Issue> issues);

  void edit(String id, String title);

  /** Returns false, and changes nothing, unless the issue is open. */
  boolean assign(String id, String assignee);

  /** Stores a comment and counts it on its issue, atomically. */
  void comment(String id, String commentId, String text);

  Issue view(String id);

  void countView(String id);

  Listing list(String project);

  /** The texts in the order of their ids. It only serves to check the others. */
  List<String> comments(String id);
}
