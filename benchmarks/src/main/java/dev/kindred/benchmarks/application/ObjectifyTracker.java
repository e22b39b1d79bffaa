package dev.kindred.benchmarks.application;

import com.googlecode.objectify.Key;
import com.googlecode.objectify.ObjectifyFactory;
import com.googlecode.objectify.annotation.Entity;
import com.googlecode.objectify.annotation.Id;
import com.googlecode.objectify.annotation.Index;
import com.googlecode.objectify.annotation.Parent;
import com.googlecode.objectify.cmd.Query;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Objectify with a session for each step, as a request has, and no cache. A change is a
 * transaction.
 */
final class ObjectifyTracker implements Tracker {
  @Entity(name = "Issue")
  static final class Stored {
    @Id String id = "";
    @Index String project = "";
    @Index String status = "";
    @Index String assignee = "";
    @Index Instant openedAt = Instant.EPOCH;
    String title = "";
    String body = "";
    long views;
    long comments;

    static Stored of(Issue issue) {
      Stored stored = new Stored();
      stored.id = issue.id();
      stored.project = issue.project();
      stored.status = issue.status();
      stored.assignee = issue.assignee();
      stored.openedAt = issue.openedAt();
      stored.title = issue.title();
      stored.body = issue.body();
      return stored;
    }

    Issue issue() {
      return new Issue(id, project, status, assignee, openedAt, title, body, views, comments);
    }
  }

  @Entity
  static final class Comment {
    @Id String id = "";
    @Parent @Nullable Key<Stored> issue;
    String text = "";
  }

  private final ObjectifyFactory factory;

  ObjectifyTracker(ObjectifyFactory factory) {
    this.factory = factory;
    factory.register(Stored.class);
    factory.register(Comment.class);
  }

  @Override
  public void open(Issue issue) {
    importAll(List.of(issue));
  }

  @Override
  public void importAll(List<Issue> issues) {
    factory.run(
        () -> factory.ofy().save().entities(issues.stream().map(Stored::of).toList()).now());
  }

  @Override
  public void edit(String id, String title) {
    change(id, issue -> issue.title = title);
  }

  @Override
  public boolean assign(String id, String assignee) {
    Stored assigned =
        change(
            id,
            issue -> issue.assignee = issue.status.equals(Issue.OPEN) ? assignee : issue.assignee);
    return assigned.status.equals(Issue.OPEN);
  }

  @Override
  public void comment(String id, String commentId, String text) {
    Comment comment = new Comment();
    comment.id = commentId;
    comment.issue = factory.key(Stored.class, id);
    comment.text = text;
    change(
        id,
        issue -> {
          issue.comments++;
          factory.ofy().save().entity(comment);
        });
  }

  @Override
  public Issue view(String id) {
    return factory.run(() -> load(id)).issue();
  }

  @Override
  public void countView(String id) {
    change(id, issue -> issue.views++);
  }

  @Override
  public Listing list(String project) {
    return factory.run(
        () -> {
          Query<Stored> open =
              factory
                  .ofy()
                  .load()
                  .type(Stored.class)
                  .filter("project", project)
                  .filter("status", Issue.OPEN);
          List<Issue> page =
              open.order("-openedAt").limit(PAGE).list().stream().map(Stored::issue).toList();
          return new Listing(page, open.count());
        });
  }

  @Override
  public List<String> comments(String id) {
    return factory.run(
        () ->
            factory
                .ofy()
                .load()
                .type(Comment.class)
                .ancestor(factory.key(Stored.class, id))
                .list()
                .stream()
                .map(comment -> comment.text)
                .toList());
  }

  private Stored load(String id) {
    return factory.ofy().load().type(Stored.class).id(id).safe();
  }

  private Stored change(String id, Consumer<Stored> change) {
    return factory.run(
        () ->
            factory
                .ofy()
                .transact(
                    () -> {
                      Stored issue = load(id);
                      Issue before = issue.issue();
                      change.accept(issue);
                      if (!issue.issue().equals(before)) {
                        factory.ofy().save().entity(issue);
                      }
                      return issue;
                    }));
  }
}
