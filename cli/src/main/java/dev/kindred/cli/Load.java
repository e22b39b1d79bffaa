package dev.kindred.cli;

import static java.util.Objects.requireNonNull;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.files.Origin;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.input.Sink;
import dev.kindred.cli.output.KeyNames;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.IndexFit;
import dev.kindred.cli.transfer.Loader;
import dev.kindred.cli.transfer.Shapes;
import dev.kindred.cli.transfer.Staging;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Expiry;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes rows into a store: all are checked and staged before the first is written. */
final class Load implements Sink, AutoCloseable {
  private static final int MAX_PROBLEMS = 20;

  private final Terminal terminal;

  private final Meter meter;
  private final Staging staging = new Staging();
  private final Set<String> problems = new LinkedHashSet<>();
  private final Set<KindName> kinds = new LinkedHashSet<>();
  private final Set<String> notes = new HashSet<>();
  private final Staging records = new Staging();
  private final Staging deletions = new Staging();
  private final Places places = new Places();
  private final Shapes shapes = new Shapes();

  /** The numbers of the rows that are deletions. */
  private final BitSet deleting = new BitSet();

  /** The numbers of the staged rows that have gone to the rejects, and are yet to be dropped. */
  private final BitSet refused = new BitSet();

  private final List<Long> superseding = new ArrayList<>();
  private Map<KindName, Map<String, ValueType>> numberTypes = Map.of();
  private @Nullable Origin origin;
  private @Nullable Rejects rejects;
  private long surveyed;
  private long expected;
  private long checked;

  /** A load of the lines of a file, or with null of the entities of a store. */
  Load(Terminal terminal, @Nullable TextFile file) throws IOException {
    this.terminal = terminal;
    this.origin = file == null ? null : file.origin();
    this.meter = new Meter(terminal.interactive());
  }

  /** Creates the store's file or tables if they are missing. */
  static void prepare(Store store) {
    store.admin().toolkit().prepare();
  }

  /** Sends bad rows to a file, so that the others can be written. */
  void rejectInto(@Nullable Rejects file) {
    rejects = file;
  }

  /** The types that the rows hold under a property. */
  Set<ValueType> types(String property) {
    return shapes.types(property);
  }

  @Override
  public void from(Origin next) {
    origin = next;
  }

  /** Takes an entity of a store. */
  void add(Entity entity) {
    row(0, null, () -> entity, Set.of());
  }

  @Override
  public void row(long place, @Nullable Object source, Supplier<@Nullable Entity> row) {
    Entity staged = row(place, source, row, Set.of());
    if (staged != null) {
      shapes.see(staged);
    }
  }

  /**
   * Stages a row and returns it, unless it has expired by the rules of the store that it came from.
   */
  private @Nullable Entity row(
      long place, @Nullable Object source, Supplier<@Nullable Entity> row, Set<KindRule> rules) {
    meter.show(
        "Checking", ++checked, expected + surveyed < checked ? Meter.UNKNOWN : expected + surveyed);
    Entity entity;
    try {
      entity = row.get();
      if (entity == null) {
        return null;
      }
      IndexFit.stored(entity, Catalog.EMPTY);
    } catch (StoreException e) {
      refuse(
          origin == null ? null : new Places.Place(origin, place),
          String.valueOf(e.getMessage()),
          source);
      return null;
    }
    KindName kind = KindName.of(entity.key());
    Expiry expiry = Expiry.of(kind, rules);
    if (Contents.isOnlyAdded(kind)) {
      records.add(place, entity);
      return null;
    } else if (expiry != null && expiry.hasExpired(entity, Instant.now())) {
      return null;
    }
    staging.add(origin == null ? 0 : places.add(origin, place), entity);
    kinds.add(kind);
    return entity;
  }

  @Override
  public void deletion(long place, @Nullable Object source, Supplier<@Nullable Key> gone) {
    Supplier<@Nullable Entity> row =
        () -> {
          Key key = gone.get();
          return key == null ? null : Entity.builder(key).build();
        };
    if (row(place, source, row, Set.of()) != null) {
      deleting.set(Math.toIntExact(places.count()));
    }
  }

  @Override
  public void supersede() {
    superseding.add(places.count() + 1);
  }

  @Override
  public void expect(long rows) {
    expected += rows;
  }

  @Override
  public void surveyed() {
    meter.show("Reading", ++surveyed, Meter.UNKNOWN);
  }

  @Override
  public void note(String message) {
    if (notes.add(message)) {
      meter.close();
      terminal.say(message);
    }
  }

  /** Refuses a staged row. */
  private void problem(long number, String problem) {
    int nth = Math.toIntExact(number);
    if (rejects == null || !refused.get(nth)) {
      refused.set(nth);
      refuse(
          origin == null ? null : places.of(number),
          problem,
          rejects == null ? null : staging.at(number));
    }
  }

  private void refuse(Places.@Nullable Place place, String problem, @Nullable Object source) {
    if (rejects != null && place != null) {
      rejects.add(
          Map.of("file", place.origin().name(), place.origin().unit(), place.at()),
          problem,
          source);
      return;
    }
    problems.add(place == null ? problem : place + ": " + problem);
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
    refused.stream().forEach(staging::remove);
    refused.clear();
  }

  private int mostProblems() {
    return rejects == null ? MAX_PROBLEMS : Integer.MAX_VALUE;
  }

  /** Ends the reading, and fails if any row was bad or repeats a key. */
  void seal() {
    superseding.forEach(staging::supersede);
    staging.seal(
        mostProblems(),
        (later, earlier) -> {
          Places.Place first = places.of(earlier.number());
          boolean sameFile = first.origin().equals(places.of(later.number()).origin());
          problem(
              later.number(),
              "the key "
                  + KeyNames.show(later.entity().key())
                  + " is also "
                  + (sameFile ? "on " + first.origin().unit() + " " + first.at() : "in " + first));
        });
    refuseProblems();
    deleting.stream()
        .mapToObj(staging::remove)
        .filter(Objects::nonNull)
        .forEach(gone -> deletions.add(0, gone));
    deletions.sealKeepingLast();
  }

  /** Fails if the rows' inferred types are at odds with the store's: see {@link Shapes#fit}. */
  void fit(Store store, Predicate<String> inferred, @Nullable String keyColumn) {
    prepare(store);
    numberTypes = shapes.fit(store, staging, inferred, keyColumn);
  }

  /** How many entities the rows say are gone. */
  long deleted() {
    return deletions.size();
  }

  /** Reads and seals the rows of a backup or an export. */
  Archive.Header readArchive(TextFile archive) {
    try {
      Archive.Header header =
          Archive.read(
              archive,
              known ->
                  (line, text) ->
                      row(
                          line,
                          text,
                          () -> portable(EntityJson.read(text)),
                          known.schema().rules()));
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
    consent.ask(
        terminal,
        () -> {
          String replaced = replaced(loader);
          String deleted =
              "This deletes up to "
                  + Terminal.entities(deleted())
                  + ", which the export says are gone.";
          return deleted() == 0 || kinds.stream().noneMatch(kind -> loader.holds(kind.kind()))
              ? replaced
              : replaced == null ? deleted : replaced + " " + deleted;
        });
    if (!store.schema().equals(Schema.of())) {
      new Pace().applySchema(terminal, store);
    }
    write(loader, BulkOptions.defaults().rate(Rate.unlimited()).workers(1), false);
    return loader.written();
  }

  /** A loader of the rows, unless the indexes would refuse one: see {@link Loader#check}. */
  Loader checked(Store store, List<Index> indexes, Predicate<KindName> deleted) throws IOException {
    Loader loader = new Loader(staging, store, indexes).converting(numberTypes).deleting(deletions);
    loader.check(mostProblems(), deleted, this::problem);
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
            + KeyNames.show(requireNonNull(replaced.example()))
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
    try (records;
        deletions;
        places) {
      staging.close();
    }
  }
}
