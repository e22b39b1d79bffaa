package dev.kindred.examples.tracker;

import dev.kindred.Index;
import dev.kindred.Schema;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the service, and declares what no repository method can. */
// doc:start tracker-application
@SpringBootApplication
public class Tracker {
  public static void main(String[] arguments) {
    SpringApplication.run(Tracker.class, arguments);
  }

  // doc:end

  // doc:start tracker-list-indexes
  @Bean
  Schema listScreen() {
    return Index.on(Issue.class)
        .equalTo(Issue::state, Issue::labels)
        .desc(Issue::opened)
        .anyCombination();
  }

  // doc:end

  // doc:start tracker-expiry
  @Bean
  Schema sessionsEnd() {
    return Schema.expiring(Session.class, Session::until);
  }

  // doc:end

  // doc:start tracker-tally
  @Bean
  Index pointsByState() {
    return Index.on(Issue.class).equalTo(Issue::state).tallied(Issue::points);
  }
  // doc:end
}
