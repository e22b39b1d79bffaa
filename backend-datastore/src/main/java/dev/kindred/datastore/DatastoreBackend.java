package dev.kindred.datastore;

import static dev.kindred.datastore.RpcFailure.reading;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.cloud.NoCredentials;
import com.google.cloud.datastore.Datastore;
import com.google.cloud.datastore.DatastoreOptions;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.DatastoreSettings;
import com.google.common.net.HostAndPort;
import com.google.datastore.v1.LookupResponse;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.ReadOnlyBackend;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores entities in Firestore in Datastore mode, natively and with nothing added, so that other
 * clients can use the same data. Reads are strongly consistent, and each commit is atomic and
 * serializable. No write that may have landed is sent twice here: the Store decides what is safe to
 * retry. Thread-safe.
 */
public final class DatastoreBackend implements Backend {
  /** Datastore's limit on a lookup. */
  private static final int LOOKUP_KEYS = 1_000;

  /** A batch is a transaction, which locks and retries all its keys together. */
  private static final int WRITE_KEYS = 500;

  private static final Traits TRAITS =
      Traits.defaults()
          .lookupKeys(LOOKUP_KEYS)
          .writeKeys(WRITE_KEYS)
          .writeBytes(3L << 20)
          .parallelism(8)
          .interleavesTypes((kind, call) -> true)
          .indexesNatively(true)
          // A check needs a native transaction, and a rewrite rides in the commit.
          .rewritesToCheck(true)
          .mergesRanges(true)
          .patches(true)
          .ownLimits(SizeLimits::refusal);

  private final Connection connection;
  private final Rpc rpc;
  private final Shapes shapes;
  private final Headroom headroom;
  private final LongRuns longRuns;

  private DatastoreBackend(Connection connection, Database database) {
    this(connection, new Rpc(connection, database), new LongRuns());
  }

  private DatastoreBackend(Connection connection, Rpc rpc, LongRuns longRuns) {
    this.connection = connection;
    this.rpc = rpc;
    this.shapes = new Shapes(rpc);
    this.headroom = new Headroom(rpc);
    this.longRuns = longRuns;
  }

  /**
   * Starts from the default database of a project, reached with the application default
   * credentials, or on the emulator that {@code DATASTORE_EMULATOR_HOST} names.
   */
  public static Builder builder(String project) {
    return new Builder(project);
  }

  /**
   * Starts from the project, database, host and credentials of the application's client, such as
   * the one it gives to Objectify. Kindred opens channels of its own with them, because that client
   * resends commits that may have landed. Its namespace is not used: keys and queries name theirs.
   */
  public static Builder builder(Datastore datastore) {
    DatastoreOptions options = datastore.getOptions();
    Builder builder = new Builder(options.getProjectId()).database(options.getDatabaseId());
    builder.options = options;
    return builder;
  }

  DatastoreProbes probes() {
    return new DatastoreProbes(rpc);
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  /** Datastore needs no tables. Its composite indexes are deployed from {@code index.yaml}. */
  @Override
  public void prepare(Schema schema, Call call) {
    RpcFailure.retrying(call, () -> rpc.server(call));
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    boolean beside = keys.size() < LOOKUP_KEYS && Headroom.isReadWith(keys);
    return reading(() -> beside ? headroom.readBeside(keys, call) : rpc.entities(keys, call));
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (mutations.get(0) instanceof Mutation.Update update) {
      return MaskedWrite.apply(update.patch(), rpc, headroom, catalog, call);
    }
    return commits(catalog, call).commit(withOriginals(mutations, call));
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return new BatchWrite(rpc, commits(catalog, call), call).run(withOriginals(mutations, call));
  }

  private Commits commits(Catalog catalog, Call call) {
    return new Commits(rpc, shapes, headroom, catalog, call);
  }

  /** Reads again the legacy details that a version lost when it travelled as a token. */
  private List<Mutation> withOriginals(List<Mutation> mutations, Call call) {
    List<Key> keys = mutations.stream().filter(Stored::lacksOriginal).map(Mutation::key).toList();
    Map<Key, Versioned<Entity>> found = Reads.lookup(this, keys, Consistency.STRONG, call);
    return mutations.stream()
        .map(
            mutation -> {
              Versioned<Entity> stored = found.get(mutation.key());
              return stored != null && mutation.allows(stored.version())
                  ? mutation.expecting(stored.version())
                  : mutation;
            })
        .toList();
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return reading(
        () -> {
          // A key does not tell an entity's place in a sort.
          Optional<ScanResult> keys =
              scan.isKeysOnly() && scan.range().sorts().isEmpty()
                  ? shapes.ifExact(
                      scan.range(), new ScanRun(rpc, longRuns, scan, true, call)::read, call)
                  : Optional.empty();
          return keys.isPresent()
              ? keys.get()
              : new ScanRun(rpc, longRuns, scan, false, call).read();
        });
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    Range range = scan.range();
    if (scan.after() != null
        || Segment.sortsByFixedProperty(range)
        || !reading(() -> rpc.server(call)).aggregates()) {
      return OptionalLong.empty();
    }
    Segment whole = Segment.of(range, new NativeOrder(range.scan()).columns());
    if (whole.isEmpty()) {
      return OptionalLong.of(0);
    }
    var query = whole.query(new EntityEncoder(rpc.database())).build();
    return reading(
            () ->
                shapes.ifExact(range, () -> rpc.count(range.kind().namespace(), query, call), call))
        .map(OptionalLong::of)
        .orElse(OptionalLong.empty());
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return reading(() -> Kinds.list(rpc, call));
  }

  @Override
  public List<Key> split(KindName kind, int parts, Call call) {
    return Kinds.split(rpc, kind, parts, call);
  }

  @Override
  public Optional<Backend> snapshot(Call call) {
    return RpcFailure.retrying(
        call,
        () -> {
          if (!rpc.server(call).readsThePast()) {
            return Optional.empty();
          }
          LookupResponse now =
              rpc.lookup(List.of(SystemKeys.of("Local.KindredClock", "absent")), call);
          if (!now.hasReadTime()) {
            throw RpcFailure.incompleteReply();
          }
          return Optional.of(
              new Snapshot(
                  new DatastoreBackend(connection, rpc.at(now.getReadTime()), longRuns), this));
        });
  }

  private static final class Snapshot extends ReadOnlyBackend {
    private final Backend live;

    Snapshot(Backend past, Backend live) {
      super(past);
      this.live = live;
    }

    /** No document says that metadata can be read at a past time. */
    @Override
    public Set<KindName> kinds(Call call) {
      try {
        return super.kinds(call);
      } catch (UnavailableException e) {
        throw e;
      } catch (StoreException refused) {
        return live.kinds(call);
      }
    }

    @Override
    public void close() {}
  }

  /**
   * Leaves nothing to remove. In an upgrade, it records the shapes of what older writers stored.
   */
  @Override
  public long sweep(Catalog catalog, Call call) {
    new UpgradeScan(this, shapes, headroom, catalog, call).runIfDue();
    return 0;
  }

  @Override
  public void reserveIds(List<Key> keys, Call call) {
    try {
      for (List<Key> some : Parts.of(keys.stream().filter(Key::hasId).toList(), WRITE_KEYS)) {
        rpc.reserveIds(some, call);
      }
    } catch (RpcFailure failure) {
      throw failure.ofRead();
    }
  }

  /** Datastore builds the entries itself, so only properties stored unindexed need a rewrite. */
  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    shapes.record(
        mutations.stream().map(put -> Objects.requireNonNull(put.stores())).toList(),
        catalog,
        call);
    List<Boolean> current = mutations.stream().map(put -> isIndexed(put, catalog)).toList();
    List<Mutation> rewrites = new ArrayList<>();
    for (int i = 0; i < mutations.size(); i++) {
      if (!current.get(i)) {
        rewrites.add(mutations.get(i));
      }
    }
    Iterator<Outcome> written = write(rewrites, catalog, call).iterator();
    List<Outcome> outcomes = new ArrayList<>(mutations.size());
    current.forEach(skipped -> outcomes.add(skipped ? Outcome.unchanged() : written.next()));
    return outcomes;
  }

  private static boolean isIndexed(Mutation put, Catalog catalog) {
    Stored stored = Stored.in(put.expected());
    return stored != null
        && SizeLimits.refusalOfEntries(put, catalog) == null
        && stored.isIndexedAs(
            Objects.requireNonNull(put.stores()), catalog.indexes(KindName.of(put.key())));
  }

  /** Leaves the native index, which other clients may need, to the owner of {@code index.yaml}. */
  @Override
  public void dropIndex(Index index, Call call) {}

  @Override
  public void close() {
    connection.close();
  }

  @Override
  public String toString() {
    return "datastore://" + rpc.database();
  }

  /** Says where the database is and how to reach it. Not thread-safe. */
  public static final class Builder {
    private Database database;
    private @Nullable String emulator;
    private @Nullable DatastoreClient client;
    private @Nullable DatastoreOptions options;

    private Builder(String project) {
      this.database = new Database(project, "");
    }

    /** Names a database other than the project's default one. */
    public Builder database(String name) {
      database = new Database(database.project(), name);
      return this;
    }

    /** Uses the emulator at {@code HOST:PORT}, without TLS and without looking for credentials. */
    public Builder emulator(String hostAndPort) {
      requireNoRoute();
      emulator = address(hostAndPort, -1);
      return this;
    }

    /**
     * Sends all requests through the application's own client, gRPC or HTTP, with its retries
     * switched off for these calls. It stays open when the backend is closed.
     */
    public Builder client(DatastoreClient client) {
      requireNoRoute();
      this.client = client;
      return this;
    }

    /** Opens a backend, for {@link dev.kindred.Store#open(Backend, Schema)}. It sends nothing. */
    public DatastoreBackend open() {
      if (client != null) {
        return new DatastoreBackend(Connection.borrowed(client), database);
      } else if (options != null) {
        return openLike(options);
      }
      String host = emulator != null ? emulator : Connection.emulatorFromEnvironment();
      if (host != null && !host.isBlank()) {
        return openEmulator(host);
      }
      DatastoreSettings.Builder settings = DatastoreSettings.newBuilder();
      return new DatastoreBackend(Connection.secure(settings, null), database);
    }

    private DatastoreBackend openLike(DatastoreOptions options) {
      String host = options.getHost();
      boolean local = host.matches("(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1]):\\d+");
      if (host.startsWith("http://")
          || local
          || options.getCredentials() instanceof NoCredentials) {
        return openEmulator(host);
      } else if (options.getCredentials() == null) {
        throw new StoreException(
            "The Datastore client has no credentials for "
                + host
                + ". Give it some, or set up the application default credentials; for an emulator, give it NoCredentials.");
      }
      DatastoreSettings.Builder settings =
          DatastoreSettings.newBuilder()
              .setEndpoint(address(host, 443))
              .setUniverseDomain(options.getUniverseDomain())
              .setQuotaProjectId(options.getQuotaProjectId())
              .setCredentialsProvider(
                  FixedCredentialsProvider.create(options.getScopedCredentials()));
      return new DatastoreBackend(
          Connection.secure(settings, options.getTransportChannelProvider()), database);
    }

    private DatastoreBackend openEmulator(String host) {
      return new DatastoreBackend(Connection.plaintext(address(host, -1)), database);
    }

    private void requireNoRoute() {
      if (emulator != null || client != null || options != null) {
        throw new InvalidInputException(
            "This Datastore backend has an emulator or a client already; give it only one");
      }
    }

    /** A host with or without its scheme, as {@code HOST:PORT}; -1 if the port is required. */
    private static String address(String host, int defaultPort) {
      try {
        HostAndPort parsed = HostAndPort.fromString(host.replaceAll("^https?://|/$", ""));
        if (parsed.getHost().matches("[\\w.:-]+")) {
          return HostAndPort.fromParts(parsed.getHost(), parsed.getPortOrDefault(defaultPort))
              .toString();
        }
        throw new IllegalArgumentException("Not a host name");
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException("The Datastore endpoint must be HOST:PORT, not " + host, e);
      }
    }
  }
}
