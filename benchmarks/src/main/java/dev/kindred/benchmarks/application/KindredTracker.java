package dev.kindred.benchmarks.application;

import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Parent;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Unindexed;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;

/** Repositories with the default options and verbs. */
final class KindredTracker implements Tracker {
  record Comment(@Id String id, @Parent Key issue, @Unindexed String text) {}

  private final Store store;
  private final Repository<Issue> issues;

  KindredTracker(Store store) {
    this.store = store;
    store.applySchema();
    issues = store.repository(Issue.class);
  }

  /** The indexes in some form, such as {@link Index#eventual}. */
  static Schema schema(UnaryOperator<Index> form) {
    return Schema.of(
        form.apply(
            Index.on(Issue.class).equalTo(Issue::project, Issue::status).desc(Issue::openedAt)),
        form.apply(Index.on(Issue.class).equalTo(Issue::assignee).desc(Issue::openedAt)));
  }

  @Override
  public void open(Issue issue) {
    issues.put(issue);
  }

  @Override
  public void importAll(List<Issue> imported) {
    issues.putAll(imported);
  }

  @Override
  public void edit(String id, String title) {
    issues.patch(Patch.of(issues.key(id)).set(Issue::title, title));
  }

  @Override
  public boolean assign(String id, String assignee) {
    return issues.patch(
        Patch.of(issues.key(id)).set(Issue::assignee, assignee).onlyIf(Issue::status, Issue.OPEN));
  }

  @Override
  public void comment(String id, String commentId, String text) {
    Key issue = issues.key(id);
    store.transact(
        tx -> {
          tx.repository(Comment.class).put(new Comment(commentId, issue, text));
          if (!issues.in(tx).patch(Patch.of(issue).add(Issue::comments, 1))) {
            throw new NoSuchElementException(id);
          }
        });
  }

  @Override
  public Issue view(String id) {
    return issues.findById(id).orElseThrow();
  }

  @Override
  public void countView(String id) {
    issues.patch(Patch.of(issues.key(id)).add(Issue::views, 1));
  }

  @Override
  public Listing list(String project) {
    Query open =
        issues
            .query()
            .eq(Issue::project, project)
            .eq(Issue::status, Issue.OPEN)
            .orderByDesc(Issue::openedAt);
    return new Listing(issues.page(open, PAGE).items(), issues.count(open));
  }

  @Override
  public List<String> comments(String id) {
    Repository<Comment> comments = store.repository(Comment.class);
    return comments.list(comments.query().ancestor(issues.key(id))).stream()
        .map(Comment::text)
        .toList();
  }
}
