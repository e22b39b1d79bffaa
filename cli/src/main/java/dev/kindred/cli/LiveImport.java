package dev.kindred.cli;

import dev.kindred.InvalidInputException;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.cli.input.ImportOptions;
import dev.kindred.cli.input.JsonTree;
import dev.kindred.cli.input.Plan;
import dev.kindred.cli.input.TableItems;
import dev.kindred.cli.live.TableImport;
import dev.kindred.cli.output.Printer;
import dev.kindred.dynamodb.ExistingTable;
import dev.kindred.dynamodb.ExistingTable.Description;
import dev.kindred.spi.support.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The part of {@code import} that reads a DynamoDB table. */
final class LiveImport {
  static final String SCHEME = "dynamodb://";

  private static final int SAMPLED_SEGMENTS = 8;
  private static final int MAX_DIFFERENCES = 100;
  private static final int MAX_REMEMBERED = 100_000;
  private static final Duration LAG_LINES = Duration.ofSeconds(10);

  /** How long a stream must be silent to count as read to its end. */
  private static final Duration DRAINED = Duration.ofSeconds(5);

  @Option(
      names = "--follow",
      description = "For a table: keep up with its stream, and at the end compare both sides.")
  boolean follow;

  @Option(
      names = "--until-idle",
      paramLabel = "SECONDS",
      description =
          "End --follow once the table has not changed for so long. Default: when you press Enter.")
  @Nullable Integer idleSeconds;

  @Option(
      names = "--restart",
      description = "For a table: start anew, instead of where the last run stopped.")
  boolean restart;

  @Mixin Pace pace = new Pace();

  private final Usage usage = new Usage();

  boolean isGiven() {
    return follow || restart || idleSeconds != null || pace.rate != null || pace.workers != null;
  }

  /** Drafts a mapping from the start of several segments. */
  String plan(String url, ImportOptions options, Terminal terminal) throws IOException {
    try (ExistingTable table = new ExistingTable(url, usage)) {
      Description description = describe(table);
      TableItems items = new TableItems(options, "", description.name(), description.key());
      List<Map<String, ?>> sample = new ArrayList<>();
      for (int i = 0; i < SAMPLED_SEGMENTS; i++) {
        sample.addAll(
            table.scan(i, SAMPLED_SEGMENTS, null, Plan.SAMPLE / SAMPLED_SEGMENTS).items());
      }
      sample.forEach(items::see);
      Plan plan = Plan.of(options, description.key(), terminal::say);
      sample.forEach(item -> plan.row(0, item, () -> items.entity(item)));
      return plan.draft(description.indexKeys());
    }
  }

  private static Description describe(ExistingTable table) {
    Description description = table.describe();
    if (description.isKindreds()) {
      throw new InvalidInputException(
          "Table "
              + description.name()
              + " is a Kindred store. Use copy or migrate, with --store for the table.");
    }
    return description;
  }

  int run(String url, ImportCommand command, @Nullable Rejects rejects) throws IOException {
    Terminal terminal = command.terminal;
    if (idleSeconds != null && (!follow || idleSeconds < 1)) {
      throw new InvalidInputException(
          "--until-idle goes with --follow, and takes at least 1 second");
    }
    try (ExistingTable table = new ExistingTable(url, usage);
        Watcher watcher = new Watcher(terminal, command.consent, rejects)) {
      Description description = describe(table);
      TableItems items =
          new TableItems(
              command.options, command.main.namespace, description.name(), description.key());
      try (Store store = command.main.open(items.schema())) {
        Load.prepare(store);
        if (!store.schema().equals(Schema.of())) {
          pace.applySchema(terminal, store);
        }
        try (TableImport run =
            new TableImport(table, description, items, store, pace.options(), usage, watcher)) {
          run.start(follow, restart);
          int code = follow ? follow(run, watcher, terminal) : scan(run, items, watcher);
          Set<String> unmet = items.unmetNames();
          if (!unmet.isEmpty()) {
            watcher.note(
                "No item that this run read has "
                    + String.join(", ", unmet)
                    + ", which the mapping or --type names.");
          }
          if (rejects != null && !run.hasImported()) {
            rejects.failIfAny();
          }
          return code;
        }
      }
    }
  }

  private static int scan(TableImport run, TableItems items, Watcher watcher) {
    watcher.note(
        Text.format(
            "Read %,d items into %s. Changes that were made meanwhile may be missing; --follow keeps up with them.",
            run.scan(), Selection.describe(List.copyOf(items.kinds()))));
    return Exit.OK;
  }

  private int follow(TableImport run, Watcher watcher, Terminal terminal) throws IOException {
    if (idleSeconds == null) {
      watcher.note(
          "To end, stop the table's writers, and "
              + (terminal.interactive()
                  ? "press Enter."
                  : "run this again with --until-idle 10 in place of this run."));
    }
    Duration idle = idleSeconds == null ? DRAINED : Duration.ofSeconds(idleSeconds);
    run.follow(
        quiet -> quiet.compareTo(idle) >= 0 && (idleSeconds != null || hasPressedEnter(terminal)));
    watcher.note("The store has caught up. Comparing both sides.");
    long[] different = {0};
    long alike =
        run.compare(
            (item, entity) -> {
              if (different[0]++ < MAX_DIFFERENCES) {
                terminal.print(Printer.harmless(DiffCommand.line(item, entity)));
              }
            });
    watcher.note(Text.format("%s alike, %,d different.", Terminal.entities(alike), different[0]));
    if (different[0] > 0) {
      watcher.note(
          "< is only in the table, > only in the store, and ! differs. If the table was still changing, run this again. Otherwise --restart makes the store match the table.");
      return Exit.DIFFERENT;
    }
    run.finish();
    return Exit.OK;
  }

  private static boolean hasPressedEnter(Terminal terminal) {
    try {
      return terminal.interactive() && terminal.in().available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Shows the import on the terminal. */
  private static final class Watcher implements TableImport.Listener, AutoCloseable {
    final Terminal terminal;
    final Consent consent;
    final @Nullable Rejects rejects;
    final Meter meter;
    Instant nextLine = Instant.EPOCH;

    /** An item is read several times, and refused once. */
    final Set<String> refused = new HashSet<>();

    Watcher(Terminal terminal, Consent consent, @Nullable Rejects rejects) {
      this.terminal = terminal;
      this.consent = consent;
      this.rejects = rejects;
      this.meter = new Meter(terminal.interactive());
    }

    @Override
    public void note(String message) {
      meter.close();
      terminal.say(message);
    }

    @Override
    public void ask(String consequence) {
      meter.close();
      try {
        consent.ask(terminal, () -> consequence);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void progress(String step, long done, long total) {
      meter.show(step, done, total);
    }

    @Override
    public void lag(Duration lag, long changes) {
      if (Instant.now().isAfter(nextLine)) {
        nextLine = Instant.now().plus(LAG_LINES);
        note(Text.format("Lag: %,d s, after %,d changes.", Math.max(0, lag.toSeconds()), changes));
      }
    }

    @Override
    public void refused(Map<String, ?> key, String problem, Map<String, ?> item) {
      if (rejects == null) {
        throw new InvalidInputException(
            "The item "
                + JsonTree.text(key)
                + " cannot be imported: "
                + problem
                + "\nMend the item or the mapping, or pass --rejects FILE, and run the command again.");
      }
      if (refused.size() == MAX_REMEMBERED || refused.add(Text.digest(JsonTree.text(item)))) {
        rejects.add(Map.of("key", key), problem, item);
      }
    }

    @Override
    public void close() {
      meter.close();
    }
  }
}
