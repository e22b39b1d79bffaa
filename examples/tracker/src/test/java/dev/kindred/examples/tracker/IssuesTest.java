package dev.kindred.examples.tracker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.examples.tracker.Issue.State;
import dev.kindred.spring.test.KindredTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

// doc:start tracker-slice
@KindredTest
class IssuesTest {
  @Autowired Issues issues;

  @Test
  void theLargestOpenIssueComesFirst() {
    Issue small = issues.save(assigned("Typo", 1));
    Issue large = issues.save(assigned("Crash", 8));
    issues.save(assigned("Leak", 13).closed());

    assertThat(issues.findTop50ByAssigneeAndStateOrderByPointsDesc("ann", State.OPEN))
        .containsExactly(large, small);
  }

  private static Issue assigned(String title, long points) {
    return new Issue(null, title, State.OPEN, "ann", List.of(), points, null, null, null);
  }
}
// doc:end
