package dev.kindred.examples.tracker;

import dev.kindred.Cursor;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.examples.tracker.Issue.State;
import dev.kindred.spring.KindredRepository;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The issues of the request's tenant. */
// doc:start tracker-issues
interface Issues extends KindredRepository<Issue, Long> {
  List<Issue> findTop50ByAssigneeAndStateOrderByPointsDesc(String assignee, State state);

  long countByState(State state);

  default Page<Issue> search(
      @Nullable State state,
      List<String> labels,
      boolean oldestFirst,
      int size,
      @Nullable Cursor cursor) {
    Query query = query().orderByDesc(Issue::opened);
    if (state != null) {
      query = query.eq(Issue::state, state);
    }
    for (String label : labels) {
      query = query.eq(Issue::labels, label);
    }
    return page(oldestFirst ? query.reversed() : query, size, cursor);
  }

  default long pointsIn(State state) {
    return sum(query().eq(Issue::state, state), Issue::points).longValue();
  }
}
// doc:end
