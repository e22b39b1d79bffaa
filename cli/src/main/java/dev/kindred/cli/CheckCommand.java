package dev.kindred.cli;

import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.cli.check.Check;
import dev.kindred.cli.output.Printer;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Probe.Verdict;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Test a store's permissions, its mode, and what Kindred assumes of its server.",
      "It writes only in a scratch namespace, which it removes."
    },
    footer = "  kindred check --store datastore://shop")
final class CheckCommand extends Action {
  @Option(names = "--light", description = "Leave out the probes of size, which write about 8 MB.")
  boolean light;

  @Option(
      names = "--only",
      paramLabel = "PROBE",
      split = ",",
      description = "Run just these probes, after those of access.")
  List<String> only = List.of();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "The time for one probe. None starts after three times that. Default: 30.")
  int timeout = 30;

  @Option(
      names = "--remove",
      paramLabel = "NAMESPACE",
      description = "Only remove the scratch namespace of a check that was killed.")
  @Nullable String leftover;

  private final Map<Verdict, Integer> counts = new EnumMap<>(Verdict.class);

  /** Whether a probe that was to run got no answer, or no turn. */
  private boolean incomplete;

  private volatile boolean stopping;

  CheckCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() {
    if (!main.namespace.isEmpty()) {
      throw new InvalidInputException("A check makes up its own namespace. Leave out --namespace.");
    } else if (timeout < 1) {
      throw new InvalidInputException("--timeout must be at least 1.");
    }
    main.quietLogs();
    try (Check check = leftover == null ? Check.of(main.url) : Check.leftIn(main.url, leftover)) {
      if (leftover != null) {
        return remove(check) ? Exit.OK : Exit.FAILED;
      }
      return runAndRemove(check, chosen(check.probes()));
    }
  }

  private List<Probe> chosen(List<Probe> all) {
    List<String> names = all.stream().map(Probe::name).toList();
    for (String name : only) {
      if (!names.contains(name)) {
        throw new InvalidInputException(
            "This store has no probe " + Text.quote(name) + ". It has " + names + ".");
      }
    }
    return all.stream()
        .filter(probe -> only.isEmpty() || probe.isGate() || only.contains(probe.name()))
        .toList();
  }

  /** Ctrl-C lets the running probe end, since a write that is cut off could land at any time. */
  private int runAndRemove(Check check, List<Probe> probes) {
    Semaphore ended = new Semaphore(0);
    Thread hook =
        new Thread(
            () -> {
              stopping = true;
              terminal.warn("Stopping. Wait until the scratch namespace is removed.");
              ended.acquireUninterruptibly();
            });
    Runtime.getRuntime().addShutdownHook(hook);
    boolean removed;
    try {
      terminal.say("Checking in the scratch namespace " + check.namespace() + ".");
      run(check, probes);
      terminal.say(
          Stream.of(Verdict.values())
              .map(verdict -> counts.getOrDefault(verdict, 0) + " " + label(verdict))
              .collect(Collectors.joining(", ", "", ".")));
    } finally {
      try {
        removed = remove(check);
      } finally {
        ended.release();
        withdraw(hook);
      }
    }
    if (!removed) {
      return Exit.FAILED;
    }
    return counts.containsKey(Verdict.FAILED)
        ? Exit.DIFFERENT
        : incomplete ? Exit.UNAVAILABLE : Exit.OK;
  }

  private static void withdraw(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException ignored) {
      // The hook is running.
    }
  }

  private void run(Check check, List<Probe> probes) {
    Call whole = Call.within(Duration.ofSeconds(3L * timeout));
    for (Probe probe : probes) {
      if (stopping || Thread.currentThread().isInterrupted()) {
        incomplete = true;
        return;
      }
      Finding finding = find(check, probe, whole);
      print(probe, finding);
      if (probe.isGate() && finding.verdict() != Verdict.HELD) {
        terminal.say("The other probes need that, and were not run.");
        return;
      }
    }
  }

  private Finding find(Check check, Probe probe, Call whole) {
    Duration time = Duration.ofSeconds(timeout);
    if (probe.role() == Probe.Role.HEAVY
        && !only.contains(probe.name())
        && (light || check.hasFixedThroughput(time))) {
      return Finding.untested(
          "Its large writes can throttle an application. --only " + probe.name() + " runs it.");
    } else if (whole.expired()) {
      incomplete = true;
      return Finding.untested("No time was left. Raise --timeout.");
    }
    try {
      return check.run(probe, time);
    } catch (UnavailableException e) {
      incomplete = true;
      return Finding.untested(String.valueOf(e.getMessage()));
    }
  }

  private void print(Probe probe, Finding finding) {
    counts.merge(finding.verdict(), 1, Integer::sum);
    boolean failed = finding.verdict() == Verdict.FAILED;
    terminal.print(
        Text.format(
            "%-8s  %-14s  %s",
            failed ? "FAILED" : label(finding.verdict()), probe.name(), probe.subject()));
    Stream.concat(finding.detail().lines(), failed ? probe.otherwise().lines() : Stream.empty())
        .forEach(
            line -> terminal.print(" ".repeat(28) + Printer.harmless(Wording.ofCommands(line))));
    terminal.flush();
  }

  private static String label(Verdict verdict) {
    return verdict.name().toLowerCase(Locale.ROOT);
  }

  /** It reports a failure itself, since after Ctrl-C nothing that comes later is printed. */
  private boolean remove(Check check) {
    boolean interrupted = Thread.interrupted();
    try {
      check.remove();
      terminal.warn("The scratch namespace is gone.");
      return true;
    } catch (StoreException e) {
      terminal.warn(
          "Could not make sure that the scratch namespace is gone: "
              + Wording.ofCommands(String.valueOf(e.getMessage()))
              + "\nRemove it with kindred check --remove "
              + check.namespace()
              + " and the same --store.");
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
