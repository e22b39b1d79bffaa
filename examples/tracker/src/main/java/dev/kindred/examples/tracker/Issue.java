package dev.kindred.examples.tracker;

import dev.kindred.Unindexed;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.CreatedBy;
import org.springframework.data.annotation.CreatedDate;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** One piece of work. Saving it fills in the id and the last three fields. */
// doc:start tracker-issue
record Issue(
    @Id @Nullable Long id,
    @Unindexed String title,
    State state,
    @Nullable String assignee,
    List<String> labels,
    long points,
    @CreatedDate @Nullable Instant opened,
    @CreatedBy @Nullable String reporter,
    @Version @Nullable Long version) {

  enum State {
    OPEN,
    CLOSED
  }

  Issue closed() {
    return new Issue(id, title, State.CLOSED, assignee, labels, points, opened, reporter, version);
  }
}
// doc:end
