package dev.kindred.cli;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.Sink;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.IndexFit;
import dev.kindred.cli.transfer.Loader;
import dev.kindred.cli.transfer.Staging;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Expiry;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes rows into a store: all are checked and staged before the first is written. */
final class Load implements Sink, AutoCloseable {
  private static final int MAX_PROBLEMS = 20;

  private final Terminal terminal;
  private final @Nullable TextFile file;
  private final Meter meter;
  private final Staging staging = new Staging();
  private final Set<String> problems = new LinkedHashSet<>();
  private final Set<KindName> kinds = new LinkedHashSet<>();
  private final Staging records = new Staging();
  private final Map<String, Set<ValueType>> watched = new HashMap<>();

  /** A load of the lines of a file, or with null of the entities of a store. */
  Load(Terminal terminal, @Nullable TextFile file) throws IOException {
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
    row(line, row, Set.of());
  }

  /** Takes a row, unless it has expired by the rules of the store that it came from. */
  private void row(long line, Supplier<Entity> row, Set<KindRule> rules) {
    Entity entity;
    try {
      entity = row.get();
      IndexFit.stored(entity, Catalog.EMPTY);
    } catch (StoreException e) {
      problem(line, String.valueOf(e.getMessage()));
      return;
    }
    if (Contents.isOnlyAdded(KindName.of(entity.key()))) {
      records.add(line, entity);
      return;
    }
    kinds.add(KindName.of(entity.key()));
    Expiry expiry = Expiry.of(KindName.of(entity.key()), rules);
    if (expiry != null && expiry.hasExpired(entity, Instant.now())) {
      return;
    }
    staging.add(line, entity);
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
    problems.add(file == null ? problem : String.valueOf(file.error(line, problem).getMessage()));
    if (problems.size() == MAX_PROBLEMS) {
      problems.add("There may be more.");
      refuseProblems();
    }
  }

  void refuseProblems() {
    if (!problems.isEmpty()) {
      throw new Exit.With(
          Exit.BAD_INPUT, "Nothing was written, because of:\n" + String.join("\n", problems));
    }
  }

  /** Ends the reading, and fails if any row was bad or repeats a key. */
  void seal() {
    staging.seal(
        MAX_PROBLEMS,
        (later, earlier) ->
            problem(
                later.line(),
                "the key " + later.entity().key() + " is also on line " + earlier.line()));
    refuseProblems();
  }

  /** Reads and seals the rows of a backup or an export. */
  Archive.Header readArchive(TextFile archive) {
    try {
      Archive.Header header =
          Archive.read(
              archive,
              known ->
                  (line, text) ->
                      row(line, () -> portable(EntityJson.read(text)), known.schema().rules()));
      seal();
      return header;
    } catch (IOException e) {
      throw archive.unreadable(e);
    }
  }

  private static Entity portable(Entity entity) {
    if (!Contents.isPortable(KindName.of(entity.key()))) {
      throw new InvalidInputException(
          entity.key() + " describes the store that it came from, and no backup holds it");
    }
    return entity;
  }

  /**
   * The records that are {@linkplain Contents#isOnlyAdded only added}, and are not among the rows.
   */
  Staging records() {
    return records;
  }

  Staging rows() {
    return staging;
  }

  /** The kinds of the rows. */
  Set<KindName> kinds() {
    return kinds;
  }

  long keyless() {
    return staging.keylessCount();
  }

  /** Applies the store's schema and writes the rows, unless its indexes or the user object. */
  long into(Store store, Consent consent) throws IOException {
    prepare(store);
    Schema schema = Schema.of(store.admin().storedSchema(), store.schema());
    Loader loader = checked(store, schema.indexes(), kind -> false);
    consent.ask(terminal, () -> replaced(loader));
    if (!store.schema().equals(Schema.of())) {
      new Pace().applySchema(terminal, store);
    }
    write(loader, BulkOptions.defaults().rate(Rate.unlimited()).workers(1), false);
    return loader.written();
  }

  /** A loader of the rows, unless the indexes would refuse one: see {@link Loader#check}. */
  Loader checked(Store store, List<Index> indexes, Predicate<KindName> deleted) throws IOException {
    Loader loader = new Loader(staging, store, indexes);
    loader.check(MAX_PROBLEMS, deleted, this::problem);
    refuseProblems();
    meter.close();
    return loader;
  }

  /** What writing would replace, or null if nothing. */
  static @Nullable String replaced(Loader loader) {
    Loader.Affected replaced = loader.replaced();
    return replaced.count() == 0
        ? null
        : "This replaces "
            + Terminal.entities(replaced.count())
            + " with other contents, such as "
            + replaced.example()
            + ".";
  }

  void write(Loader loader, BulkOptions options, boolean skipsAlike) {
    try {
      loader.write(options, skipsAlike, done -> meter.show("Writing", done, staging.size()));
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
  }

  @Override
  public void close() throws IOException {
    meter.close();
    try (records) {
      staging.close();
    }
  }
}
