package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import dev.kindred.cli.input.Sink;
import dev.kindred.cli.input.TextFile;
import dev.kindred.cli.transfer.Loader;
import dev.kindred.cli.transfer.Staging;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Takes a file's rows into a store: all are checked and staged before the first is written. */
final class Load implements Sink, AutoCloseable {
  private static final int MAX_PROBLEMS = 20;
  private static final int MAX_KINDS = 1_000;

  private final Terminal terminal;
  private final TextFile file;
  private final Meter meter;
  private final Staging staging = new Staging();
  private final Set<String> problems = new LinkedHashSet<>();
  private final Set<KindName> kinds = new LinkedHashSet<>();
  private final Map<String, Set<ValueType>> watched = new HashMap<>();

  Load(Terminal terminal, TextFile file) throws IOException {
    this.terminal = terminal;
    this.file = file;
    this.meter = new Meter(terminal.interactive());
  }

  /** Creates the store's file or tables if they are missing. */
  static void prepare(Store store) {
    store.admin().toolkit().prepare();
  }

  /** The types that the rows hold under a property, which fills as they are read. */
  Set<ValueType> watch(String property) {
    return watched.computeIfAbsent(property, unused -> EnumSet.noneOf(ValueType.class));
  }

  @Override
  public void row(long line, Supplier<Entity> row) {
    Entity entity;
    try {
      entity = row.get();
      Loader.check(entity, Catalog.EMPTY);
    } catch (StoreException e) {
      problem(line, String.valueOf(e.getMessage()));
      return;
    }
    staging.add(line, entity);
    if (kinds.size() < MAX_KINDS) {
      kinds.add(KindName.of(entity.key()));
    }
    watched.forEach(
        (property, types) -> {
          if (entity.get(property) != null) {
            types.add(ValueType.of(entity.get(property)));
          }
        });
    meter.show("Checking", staging.size(), Meter.UNKNOWN);
  }

  @Override
  public void note(String message) {
    meter.close();
    terminal.say(message);
  }

  private void problem(long line, String problem) {
    problems.add(String.valueOf(file.error(line, problem).getMessage()));
    if (problems.size() == MAX_PROBLEMS) {
      problems.add("There may be more.");
      refuseProblems();
    }
  }

  private void refuseProblems() {
    if (!problems.isEmpty()) {
      throw new Exit.With(
          Exit.BAD_INPUT, "Nothing was written, because of:\n" + String.join("\n", problems));
    }
  }

  /** Ends the reading, and fails if any row was bad or repeats a key. */
  void seal() {
    staging.seal(MAX_PROBLEMS, this::problem);
    refuseProblems();
  }

  /** The kinds of the rows. */
  Set<KindName> kinds() {
    return kinds;
  }

  long keyless() {
    return staging.keyless();
  }

  /** Applies the store's schema and writes the rows, unless its indexes or the user object. */
  long into(Store store, Consent consent) throws IOException {
    prepare(store);
    Loader loader = new Loader(staging, store);
    loader.check(this::problem);
    refuseProblems();
    meter.close();
    consent.ask(
        terminal,
        () -> {
          Loader.Replaced replaced = loader.replaced();
          return replaced.count() == 0
              ? null
              : "This replaces "
                  + Terminal.entities(replaced.count())
                  + " with other contents, such as "
                  + replaced.example()
                  + ".";
        });
    if (!store.schema().equals(Schema.of())) {
      new Pace().applySchema(terminal, store);
    }
    try {
      loader.write(done -> meter.show("Writing", done, staging.size()));
    } catch (StoreException e) {
      note(
          "Stopped after writing "
              + loader.written()
              + " of "
              + Terminal.entities(staging.size())
              + (keyless() == 0
                  ? ". It is safe to run the command again."
                  : ". Running the command again would add rows without keys twice."));
      throw e;
    }
    meter.close();
    return loader.written();
  }

  @Override
  public void close() throws IOException {
    meter.close();
    staging.close();
  }
}
