package dev.kindred.benchmarks.shapes;

import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Key;
import dev.kindred.Parent;
import dev.kindred.Unindexed;
import java.time.Instant;
import java.util.List;

/** What the suite stores: named keys under a parent, a list, a nested value and skewed states. */
public record Ticket(
    @Parent Key project,
    @Id String code,
    String state,
    String assignee,
    String title,
    Instant opened,
    long points,
    List<String> labels,
    Origin origin,
    @Unindexed String body) {

  /** Where a ticket came from. */
  public record Origin(String channel, String country) {}

  /** An entity of nearly the largest size. */
  public record Attachment(@Id long id, @Unindexed String text) {
    Entity toEntity() {
      return Entity.builder(Key.of("Attachment", id)).setUnindexed("text", text).build();
    }
  }

  Key key() {
    return project.child("Ticket", code);
  }

  Entity toEntity() {
    return Entity.builder(key())
        .set("state", state)
        .set("assignee", assignee)
        .set("title", title)
        .set("opened", opened)
        .set("points", points)
        .set("labels", labels)
        .set(
            "origin",
            Entity.embedded().set("channel", origin.channel).set("country", origin.country).build())
        .setUnindexed("body", body)
        .build();
  }
}
