package dev.kindred.benchmarks.application;

import static java.util.Objects.requireNonNull;

import com.google.cloud.Timestamp;
import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Statement;
import com.google.cloud.spanner.StructReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Typed tables and native indexes through the vendor's client. Each write is applied exactly once.
 */
record SpannerTracker(DatabaseClient client) implements Tracker {
  static final List<String> DDL =
      List.of(
          "CREATE TABLE Issues (Id STRING(36) NOT NULL, Project STRING(MAX), Status STRING(MAX), Assignee STRING(MAX), OpenedAt TIMESTAMP, Title STRING(MAX), Body STRING(MAX), Views INT64, Comments INT64) PRIMARY KEY (Id)",
          "CREATE TABLE Remarks (Id STRING(36) NOT NULL, CommentId STRING(36) NOT NULL, Text STRING(MAX)) PRIMARY KEY (Id, CommentId), INTERLEAVE IN PARENT Issues",
          "CREATE INDEX ByStatus ON Issues (Project, Status, OpenedAt DESC)",
          "CREATE INDEX ByAssignee ON Issues (Assignee, OpenedAt DESC)");

  private static final List<String> COLUMNS =
      List.of(
          "Id", "Project", "Status", "Assignee", "OpenedAt", "Title", "Body", "Views", "Comments");
  private static final String OPEN =
      " FROM Issues@{FORCE_INDEX=ByStatus} WHERE Project = @project AND Status = 'open'";

  @Override
  public void open(Issue issue) {
    importAll(List.of(issue));
  }

  @Override
  public void importAll(List<Issue> issues) {
    client.write(issues.stream().map(SpannerTracker::row).toList());
  }

  @Override
  public void edit(String id, String title) {
    client.write(
        List.of(
            Mutation.newUpdateBuilder("Issues").set("Id").to(id).set("Title").to(title).build()));
  }

  @Override
  public boolean assign(String id, String assignee) {
    return update(
        change("Assignee = @assignee", id)
            .append(" AND Status = 'open'")
            .bind("assignee")
            .to(assignee),
        List.of());
  }

  @Override
  public void comment(String id, String commentId, String text) {
    update(
        change("Comments = Comments + 1", id),
        List.of(
            Mutation.newInsertBuilder("Remarks")
                .set("Id")
                .to(id)
                .set("CommentId")
                .to(commentId)
                .set("Text")
                .to(text)
                .build()));
  }

  @Override
  public Issue view(String id) {
    return issue(requireNonNull(client.singleUse().readRow("Issues", Key.of(id), COLUMNS)));
  }

  @Override
  public void countView(String id) {
    update(change("Views = Views + 1", id), List.of());
  }

  @Override
  public Listing list(String project) {
    String page =
        "SELECT " + String.join(", ", COLUMNS) + OPEN + " ORDER BY OpenedAt DESC LIMIT " + PAGE;
    return new Listing(
        all(query(page, project), SpannerTracker::issue),
        all(query("SELECT COUNT(*)" + OPEN, project), row -> row.getLong(0)).get(0));
  }

  @Override
  public List<String> comments(String id) {
    return all(
        client.singleUse().read("Remarks", KeySet.prefixRange(Key.of(id)), List.of("Text")),
        row -> row.getString(0));
  }

  private static Statement.Builder change(String assignment, String id) {
    return Statement.newBuilder("UPDATE Issues SET " + assignment + " WHERE Id = @id")
        .bind("id")
        .to(id);
  }

  /** Runs a statement and some mutations in one transaction, and tells whether it changed a row. */
  private boolean update(Statement.Builder statement, List<Mutation> mutations) {
    return requireNonNull(
        client
            .readWriteTransaction()
            .run(
                tx -> {
                  tx.buffer(mutations);
                  return tx.executeUpdate(statement.build()) > 0;
                }));
  }

  private ResultSet query(String sql, String project) {
    return client
        .singleUse()
        .executeQuery(Statement.newBuilder(sql).bind("project").to(project).build());
  }

  private static <T> List<T> all(ResultSet rows, Function<StructReader, T> read) {
    List<T> all = new ArrayList<>();
    try (rows) {
      while (rows.next()) {
        all.add(read.apply(rows));
      }
    }
    return all;
  }

  private static Mutation row(Issue issue) {
    return Mutation.newInsertOrUpdateBuilder("Issues")
        .set("Id")
        .to(issue.id())
        .set("Project")
        .to(issue.project())
        .set("Status")
        .to(issue.status())
        .set("Assignee")
        .to(issue.assignee())
        .set("OpenedAt")
        .to(Timestamp.ofTimeSecondsAndNanos(issue.openedAt().getEpochSecond(), 0))
        .set("Title")
        .to(issue.title())
        .set("Body")
        .to(issue.body())
        .set("Views")
        .to(issue.views())
        .set("Comments")
        .to(issue.comments())
        .build();
  }

  private static Issue issue(StructReader row) {
    return new Issue(
        row.getString(0),
        row.getString(1),
        row.getString(2),
        row.getString(3),
        Instant.ofEpochSecond(row.getTimestamp(4).getSeconds()),
        row.getString(5),
        row.getString(6),
        row.getLong(7),
        row.getLong(8));
  }
}
