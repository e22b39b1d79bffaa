package dev.kindred.examples.tracker;

import dev.kindred.Unindexed;
import dev.kindred.patterns.Change;
import dev.kindred.spring.FeedHandler;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.LastModifiedDate;
import org.springframework.data.repository.CrudRepository;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Follows every change of an issue, whoever made it, and lists the latest. */
// doc:start tracker-activity
@RestController
class Activity {
  record Entry(@Id long issue, @Unindexed String text, @LastModifiedDate @Nullable Instant at) {}

  interface Entries extends CrudRepository<Entry, Long> {
    List<Entry> findTop20ByOrderByAtDesc();
  }

  private final Issues issues;
  private final Entries entries;

  Activity(Issues issues, Entries entries) {
    this.issues = issues;
    this.entries = entries;
  }

  @FeedHandler(name = "activity", of = Issue.class)
  void changed(Change change) {
    String text =
        change
            .entity()
            .map(issues.mapper()::fromEntity)
            .map(issue -> issue.title() + " is " + issue.state())
            .orElse("Deleted");
    entries.save(new Entry(change.key().id(), text, null));
  }

  @GetMapping("/activity")
  List<Entry> latest() {
    return entries.findTop20ByOrderByAtDesc();
  }
}
// doc:end
