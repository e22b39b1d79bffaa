package dev.kindred.spanner;

import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerOptions;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.ReadOnlyBackend;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Entities in a Spanner database of the GoogleSQL dialect. Thread-safe. Pass one to {@link
 * dev.kindred.Store#open(Backend, Schema)}.
 *
 * <p>Every read is strong, and every write is a serializable transaction that changes an entity and
 * its index entries together. A commit whose reply is lost is sent again under the same transaction
 * id, so it is never applied twice.
 */
public final class SpannerBackend implements Backend {
  private static final String FORM = "spanner://PROJECT/INSTANCE/DATABASE";
  private static final Traits TRAITS =
      Traits.defaults()
          .lookupKeys(1_000)
          .writeKeys(200)
          .writeBytes(3 << 20)
          .parallelism(8)
          .patches(true);

  private final Connection connection;
  private final Reader reader;
  private final Writer writer;
  private final Tables tables;

  private SpannerBackend(Connection connection) {
    this(connection, new Reader(connection));
  }

  private SpannerBackend(Connection connection, Reader reader) {
    Transactions transactions = new Transactions(connection);
    this.connection = connection;
    this.reader = reader;
    this.writer = new Writer(connection, transactions);
    this.tables = new Tables(connection, transactions);
  }

  /**
   * Opens {@code spanner://PROJECT/INSTANCE/DATABASE} with the application's default credentials.
   * The parameter {@code endpoint=HOST:PORT}, or else {@code SPANNER_EMULATOR_HOST}, points at an
   * emulator instead, and then nothing else is contacted.
   *
   * @throws InvalidInputException if the URL is malformed
   */
  public static SpannerBackend open(String url) {
    return open(StoreUrl.parse(url));
  }

  static SpannerBackend open(StoreUrl url) {
    if (!url.scheme().equals("spanner")) {
      throw url.malformed("expected " + FORM);
    }
    List<String> parts = url.allowOnly("endpoint").segments(3, 3, FORM);
    String project = parts.get(0);
    if (!project.matches("[\\w.:-]+")
        || !parts.get(1).matches("[a-z][a-z0-9-]{0,62}[a-z0-9]")
        || !parts.get(2).matches("[a-z][a-z0-9_-]{0,28}[a-z0-9]")) {
      throw url.malformed(
          "in "
              + FORM
              + ", the instance (2 to 64 characters) and the database (2 to 30) start with a lower-case letter and hold only those, digits and hyphens; the database may also hold underscores");
    }
    Optional<String> emulator =
        url.endpoint().or(() -> Optional.ofNullable(System.getenv("SPANNER_EMULATOR_HOST")));
    if (emulator.isPresent() && emulator.get().isBlank()) {
      throw new InvalidInputException(
          "SPANNER_EMULATOR_HOST is empty. Set it to the emulator's HOST:PORT, or unset it.");
    }
    DatabaseId database = DatabaseId.of(project, parts.get(1), parts.get(2));
    Supplier<Spanner> factory =
        () ->
            emulator.isPresent()
                ? emulatorClient(project, emulator.get())
                : SpannerOptions.newBuilder().setProjectId(project).build().getService();
    try {
      return new SpannerBackend(new Connection(factory.get(), database, factory));
    } catch (SpannerException | IllegalArgumentException | IllegalStateException e) {
      throw new StoreException(
          "Cannot make a client for " + database.getName() + ": " + e.getMessage(), e);
    }
  }

  /**
   * A backend on the application's own client, which stays open when the backend is closed.
   *
   * @throws InvalidInputException if the client is of another project than the database
   */
  public static SpannerBackend using(Spanner client, DatabaseId database) {
    String project = client.getOptions().getProjectId();
    // The client sends DDL to its own project, whichever the database is in.
    if (!project.equals(database.getInstanceId().getProject())) {
      throw new InvalidInputException(
          "The client is set up for project " + project + ", not for " + database.getName());
    }
    return new SpannerBackend(new Connection(client, database, null));
  }

  /**
   * A vendor's client for the emulator at {@code HOST:PORT}, for tests that also use SQL. Unlike
   * one built by hand, it does not call the metadata host. The caller closes it.
   */
  public static Spanner emulatorClient(String project, String endpoint) {
    return Emulator.client(project, endpoint);
  }

  /** The statements with which {@code applySchema} creates the tables, whatever the schema. */
  public static List<String> ddl() {
    return Layout.DDL;
  }

  /** As {@link #ddl()}, with the native index that a schema's reversible indexes read backwards. */
  public static List<String> ddl(Schema schema) {
    return Layout.readsBackwards(schema.indexes().stream())
        ? Stream.concat(Layout.DDL.stream(), Stream.of(Layout.DESCENDING_DDL)).toList()
        : Layout.DDL;
  }

  /**
   * Creates or replaces views, and waits up to ten minutes for that. The tables must exist. Not
   * atomic, but safe to repeat.
   *
   * @throws InvalidInputException if two of the views have the same name, case aside
   */
  public void createViews(SpannerView... views) {
    Set<String> names = new HashSet<>();
    for (SpannerView view : views) {
      if (!names.add(view.name().toLowerCase(Locale.ROOT))) {
        throw new InvalidInputException(
            "Two views are named " + view.name() + ", case aside. Rename one with named().");
      }
    }
    if (views.length > 0) {
      tables.alter(
          List.of(views).stream().map(SpannerView::ddl).toList(),
          () -> false,
          Call.within(Duration.ofMinutes(10)));
    }
  }

  SpannerProbes probes() {
    return new SpannerProbes(connection);
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public void prepare(Schema schema, Call call) {
    tables.create(call);
    if (Layout.readsBackwards(schema.indexes().stream())) {
      tables.addDescendingIndex(call);
    }
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    return reader.lookup(keys, call);
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return writer.commit(mutations, catalog, call);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return writer.write(mutations, catalog, false, call);
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return writer.write(mutations, catalog, true, call);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return reader.scan(scan, call);
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return OptionalLong.of(reader.count(scan, call));
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return reader.kinds(call);
  }

  @Override
  public Optional<Backend> snapshot(Call call) {
    Reader frozen = Reads.retrying(call, () -> reader.frozen(call));
    return Optional.of(
        new ReadOnlyBackend(new SpannerBackend(connection, frozen)) {
          @Override
          public void close() {}
        });
  }

  @Override
  public void dropIndex(Index index, Call call) {
    tables.dropIndex(index, call);
  }

  @Override
  public void close() {
    connection.close();
  }
}
