package dev.kindred.benchmarks.application;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A day's steps in a project of its own, each with its expected result. The same number gives the
 * same day.
 */
final class Day {
  private static final int BACKLOG = 50;
  private static final int IMPORTED = 50;
  private static final Instant START = Instant.parse("2026-01-05T09:00:00Z");

  /** One step, which throws if its result is not the model's. */
  record Action(Step step, Consumer<Tracker> run) {}

  private final Random random;
  private final String project;
  private final Model model = new Model();
  private final List<Issue> issues = new ArrayList<>();
  private final Set<String> changed = new LinkedHashSet<>();
  private final List<Issue> backlog;
  private final List<Action> actions;

  Day(int number) {
    random = new Random(number);
    project = "project-" + number;
    backlog = newIssues(BACKLOG);
    model.importAll(backlog);
    actions = shuffledSteps().stream().map(this::action).toList();
  }

  /** The issues that exist when the day begins. */
  List<Issue> backlog() {
    return backlog;
  }

  List<Action> actions() {
    return actions;
  }

  /** As many reads as the day has, of the state in which it ends. */
  List<Action> laterReads() {
    return shuffledSteps().stream().filter(step -> !step.writes()).map(this::action).toList();
  }

  /** Throws unless each issue that the day changed has ended as in the model. */
  void check(Tracker tracker) {
    for (String id : changed) {
      expect(model.view(id), tracker.view(id));
      expect(model.comments(id), tracker.comments(id));
    }
  }

  private List<Step> shuffledSteps() {
    List<Step> steps = new ArrayList<>();
    for (Step step : Step.values()) {
      steps.addAll(Collections.nCopies(step.times, step));
    }
    Collections.shuffle(steps, random);
    return steps;
  }

  private Action action(Step step) {
    String id = issues.get(random.nextInt(issues.size())).id();
    if (step.writes()) {
      changed.add(id);
    }
    Function<Tracker, Object> call =
        switch (step) {
          case VIEW -> tracker -> tracker.view(id);
          case LIST -> tracker -> tracker.list(project);
          case COUNT_VIEW -> write(id, Tracker::countView);
          case COMMENT -> {
            String commentId = newId();
            yield write(text(50, 500), (tracker, text) -> tracker.comment(id, commentId, text));
          }
          case EDIT -> write(text(20, 80), (tracker, title) -> tracker.edit(id, title));
          case ASSIGN -> {
            String assignee = user();
            yield tracker -> tracker.assign(id, assignee);
          }
          case OPEN -> write(newIssue(Issue.OPEN), Tracker::open);
          case IMPORT -> write(newIssues(IMPORTED), Tracker::importAll);
        };
    Object expected = call.apply(model);
    return new Action(step, tracker -> expect(expected, call.apply(tracker)));
  }

  private static <T> Function<Tracker, Object> write(T argument, BiConsumer<Tracker, T> call) {
    return tracker -> {
      call.accept(tracker, argument);
      return true;
    };
  }

  static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException("Expected " + expected + " but got " + actual);
    }
  }

  private List<Issue> newIssues(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> newIssue(i % 5 == 4 ? "closed" : Issue.OPEN))
        .toList();
  }

  /** Sizes vary, so that neither side sits just under a boundary of billed units. */
  private Issue newIssue(String status) {
    Issue issue =
        new Issue(
            newId(),
            project,
            status,
            user(),
            START.plusSeconds(issues.size()),
            text(20, 80),
            text(100, 2_000),
            0,
            0);
    issues.add(issue);
    return issue;
  }

  private String newId() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  private String user() {
    return "user-" + random.nextInt(30);
  }

  private String text(int least, int most) {
    int length = random.nextInt(least, most);
    return new String(random.ints(length, 'a', 'z' + 1).toArray(), 0, length);
  }
}
