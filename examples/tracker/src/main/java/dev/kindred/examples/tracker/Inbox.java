package dev.kindred.examples.tracker;

import dev.kindred.Unindexed;
import dev.kindred.spring.TaskHandler;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.repository.CrudRepository;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** Tells reporters, once each, that their issue was closed. */
// doc:start tracker-inbox
@RestController
class Inbox {
  record Closed(String reporter, String title) {}

  record Notice(@Id @Nullable Long id, String user, @Unindexed String text) {}

  interface Notices extends CrudRepository<Notice, Long> {
    List<Notice> findTop50ByUser(String user);
  }

  private final Notices notices;

  Inbox(Notices notices) {
    this.notices = notices;
  }

  @TaskHandler("notices")
  @Transactional
  void deliver(Closed closed) {
    notices.save(new Notice(null, closed.reporter, "Closed: " + closed.title));
  }

  @GetMapping("/inbox")
  List<Notice> read(@RequestAttribute String user) {
    return notices.findTop50ByUser(user);
  }
}
// doc:end
