package dev.kindred.conformance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What a run found, by topic. */
final class Report {
  private static final class Counts {
    int held;
    int broken;
    int departed;
    Duration time = Duration.ZERO;
  }

  private final String subject;
  private final Map<String, Counts> topics = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  Report(String subject) {
    this.subject = subject;
  }

  synchronized void held(TopicRule rule, Duration time) {
    counts(rule, time).held++;
  }

  synchronized void broken(TopicRule rule, Duration time) {
    counts(rule, time).broken++;
    notes.add("Broken: " + rule.id());
  }

  synchronized void departed(TopicRule rule, Duration time, String evidence) {
    counts(rule, time).departed++;
    notes.add("Emulator departs: " + rule.id() + ": " + evidence);
  }

  private Counts counts(TopicRule rule, Duration time) {
    Counts counts = topics.computeIfAbsent(rule.topicName(), unused -> new Counts());
    counts.time = counts.time.plus(time);
    return counts;
  }

  /** Prints the report and writes it to a file, unless no rule ran or the subject has no name. */
  synchronized void publish() {
    if (topics.isEmpty() || subject.isEmpty()) {
      return;
    }
    List<String> lines = new ArrayList<>();
    lines.add("Conformance of " + subject);
    lines.add(row("Topic", "Held", "Broken", "Departs", "ms"));
    topics.forEach(
        (name, counts) ->
            lines.add(
                row(name, counts.held, counts.broken, counts.departed, counts.time.toMillis())));
    lines.addAll(notes);
    System.out.println(String.join(System.lineSeparator(), lines));
    try {
      Path folder = Files.createDirectories(Path.of("target", "conformance"));
      Files.write(folder.resolve(subject + ".txt"), lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String row(String topic, Object held, Object broken, Object departed, Object ms) {
    return String.format(Locale.ROOT, "%-20s %5s %7s %8s %7s", topic, held, broken, departed, ms);
  }
}
