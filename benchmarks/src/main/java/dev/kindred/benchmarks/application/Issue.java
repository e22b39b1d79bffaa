package dev.kindred.benchmarks.application;

import dev.kindred.Id;
import dev.kindred.Unindexed;
import java.time.Instant;

/** What every tracker stores and returns. The id is random, and made by the application. */
record Issue(
    @Id String id,
    String project,
    String status,
    String assignee,
    Instant openedAt,
    String title,
    @Unindexed String body,
    long views,
    long comments) {
  static final String OPEN = "open";

  Issue with(String assignee, String title, long views, long comments) {
    return new Issue(id, project, status, assignee, openedAt, title, body, views, comments);
  }
}
