package dev.kindred.benchmarks.application;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The tracker that gives the expected results. Only one thread may write it. */
final class Model implements Tracker {
  private final Map<String, Issue> issues = new HashMap<>();
  private final Map<String, Map<String, String>> comments = new HashMap<>();

  @Override
  public void open(Issue issue) {
    issues.put(issue.id(), issue);
  }

  @Override
  public void importAll(List<Issue> imported) {
    imported.forEach(this::open);
  }

  @Override
  public void edit(String id, String title) {
    Issue old = view(id);
    open(old.with(old.assignee(), title, old.views(), old.comments()));
  }

  @Override
  public boolean assign(String id, String assignee) {
    Issue old = view(id);
    if (!old.status().equals(Issue.OPEN)) {
      return false;
    }
    open(old.with(assignee, old.title(), old.views(), old.comments()));
    return true;
  }

  @Override
  public void comment(String id, String commentId, String text) {
    Issue old = view(id);
    open(old.with(old.assignee(), old.title(), old.views(), old.comments() + 1));
    comments.computeIfAbsent(id, unused -> new TreeMap<>()).put(commentId, text);
  }

  @Override
  public Issue view(String id) {
    return requireNonNull(issues.get(id));
  }

  @Override
  public void countView(String id) {
    Issue old = view(id);
    open(old.with(old.assignee(), old.title(), old.views() + 1, old.comments()));
  }

  @Override
  public Listing list(String project) {
    List<Issue> open =
        issues.values().stream()
            .filter(issue -> issue.project().equals(project) && issue.status().equals(Issue.OPEN))
            .sorted(Comparator.comparing(Issue::openedAt).reversed())
            .toList();
    return new Listing(open.stream().limit(PAGE).toList(), open.size());
  }

  @Override
  public List<String> comments(String id) {
    return List.copyOf(comments.getOrDefault(id, Map.of()).values());
  }
}
