package dev.kindred.examples.tracker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.kindred.Cursor;
import dev.kindred.Page;
import dev.kindred.examples.tracker.Issue.State;
import dev.kindred.spring.RetryOnConflict;
import dev.kindred.spring.Tasks;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Creates, edits, closes and lists issues. */
// doc:start tracker-api
@RestController
class IssueApi {
  record Form(
      String title,
      @Nullable String assignee,
      List<String> labels,
      @Nullable Long points,
      @Nullable Long version) {
    Form {
      Assert.hasText(title, "An issue needs a title");
      labels = labels == null ? List.of() : labels;
    }
  }

  private final Issues issues;
  private final Tasks tasks;

  IssueApi(Issues issues, Tasks tasks) {
    this.issues = issues;
    this.tasks = tasks;
  }

  @PostMapping("/issues")
  @ResponseStatus(HttpStatus.CREATED)
  Issue create(@RequestBody Form form) {
    long points = requireNonNullElse(form.points, 1L);
    return issues.save(
        new Issue(
            null, form.title, State.OPEN, form.assignee, form.labels, points, null, null, null));
  }

  @GetMapping("/issues/{id}")
  Issue get(@PathVariable long id) {
    return issues.findById(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
  }

  // doc:end

  // doc:start tracker-edit
  @PutMapping("/issues/{id}")
  Issue edit(@PathVariable long id, @RequestBody Form form) {
    Issue old = get(id);
    long points = requireNonNullElse(form.points, old.points());
    return issues.save(
        new Issue(
            id,
            form.title,
            old.state(),
            form.assignee,
            form.labels,
            points,
            old.opened(),
            old.reporter(),
            form.version));
  }

  @ExceptionHandler({OptimisticLockingFailureException.class, DuplicateKeyException.class})
  ProblemDetail stale() {
    return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, "Send the latest version");
  }

  @ExceptionHandler(DataIntegrityViolationException.class)
  ProblemDetail tooLarge() {
    return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, "A value is too long");
  }

  // doc:end

  // doc:start tracker-close
  @PostMapping("/issues/{id}/close")
  @Transactional
  @RetryOnConflict
  Issue close(@PathVariable long id) {
    Issue issue = get(id);
    if (issue.state() == State.CLOSED) {
      return issue;
    }
    tasks.enqueue("notices", new Inbox.Closed(requireNonNull(issue.reporter()), issue.title()));
    return issues.save(issue.closed());
  }

  // doc:end

  // doc:start tracker-list
  @GetMapping("/issues")
  Page<Issue> list(
      @RequestParam @Nullable State state,
      @RequestParam(defaultValue = "") List<String> label,
      @RequestParam(defaultValue = "false") boolean oldestFirst,
      @RequestParam(defaultValue = "20") int size,
      @RequestParam @Nullable Cursor cursor) {
    return issues.search(state, label, oldestFirst, Math.max(1, Math.min(size, 100)), cursor);
  }

  @GetMapping("/assignees/{name}/issues")
  List<Issue> assigned(@PathVariable String name) {
    return issues.findTop50ByAssigneeAndStateOrderByPointsDesc(name, State.OPEN);
  }

  // doc:end

  // doc:start tracker-totals
  record Total(State state, long issues, long points) {}

  @GetMapping("/totals")
  List<Total> totals() {
    return Stream.of(State.values())
        .map(state -> new Total(state, issues.countByState(state), issues.pointsIn(state)))
        .toList();
  }

  // doc:end

  @DeleteMapping("/issues/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void delete(@PathVariable long id) {
    issues.deleteById(id);
  }
}
