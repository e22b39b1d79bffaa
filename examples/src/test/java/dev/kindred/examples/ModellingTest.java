package dev.kindred.examples;

import static org.assertj.core.api.Assertions.assertThat;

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
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The examples of the page on modelling. */
class ModellingTest {
  // doc:start modelling-schema
  record Ticket(@Id Long id, String status, long assignee, String assigneeName, Instant openedAt) {}

  record Comment(@Parent Key ticket, @Id Long id, Instant at, @Unindexed String text) {}

  static final Schema SCHEMA =
      Schema.of(
          Index.on(Ticket.class).equalTo(Ticket::assignee).desc(Ticket::openedAt),
          Index.on(Comment.class).ancestor().asc(Comment::at));

  // doc:end

  @Test
  void eachScreenIsOneReadAndARenameReachesItsCopies() {
    try (Store store = Store.open("mem:", SCHEMA)) {
      Repository<Ticket> tickets = store.repository(Ticket.class);
      Repository<Comment> comments = store.repository(Comment.class);
      long ann = 7;
      Key first = tickets.put(new Ticket(null, "open", ann, "Ann", Instant.EPOCH));
      tickets.put(new Ticket(null, "open", 8, "Bob", Instant.EPOCH));
      comments.put(new Comment(first, null, Instant.EPOCH, "Seen on staging"));

      // doc:start modelling-rename
      Query hers = tickets.query().eq(Ticket::assignee, ann).orderByDesc(Ticket::openedAt);
      for (Key key : tickets.keys(hers)) {
        tickets.patch(
            Patch.of(key).set(Ticket::assigneeName, "Ann Lee").onlyIf(Ticket::assignee, ann));
      }
      // doc:end

      assertThat(tickets.list(tickets.query()))
          .extracting(Ticket::assigneeName)
          .containsExactlyInAnyOrder("Ann Lee", "Bob");
      assertThat(comments.list(comments.query().ancestor(first).orderBy(Comment::at)))
          .extracting(Comment::text)
          .containsExactly("Seen on staging");
    }
  }
}
