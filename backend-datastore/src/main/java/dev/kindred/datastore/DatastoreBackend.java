package dev.kindred.datastore;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.rpc.StatusCode.Code;
import com.google.cloud.NoCredentials;
import com.google.cloud.datastore.Datastore;
import com.google.cloud.datastore.DatastoreOptions;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.DatastoreSettings;
import com.google.common.net.HostAndPort;
import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.LookupResponse;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Versioned;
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
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores entities in Firestore in Datastore mode, natively and with nothing added, so that other
 * clients can use the same data. Reads are strongly consistent, and each commit is atomic and
 * serializable. No request is sent twice here: the Store decides what is safe to retry.
 * Thread-safe.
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
          .rewritesToCheck(true);

  private final Connection connection;
  private final Rpc rpc;
  private final Server server;
  private final Kinds kinds;
  private final Commits commits;
  private final LongRuns longRuns = new LongRuns();
  private volatile boolean aggregates = true;

  private DatastoreBackend(Connection connection, Database database, Server.Type type) {
    this.connection = connection;
    this.rpc = new Rpc(connection.client(), database);
    this.server = new Server(rpc, type);
    this.kinds = new Kinds(rpc, server);
    this.commits = new Commits(rpc, server, kinds);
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

  @Override
  public Traits traits() {
    return TRAITS;
  }

  /** Datastore needs no tables. Its composite indexes are deployed from {@code index.yaml}. */
  @Override
  public void prepare(Schema schema, Call call) {
    Reads.retrying(call, () -> read(() -> server.type(call)));
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    LookupResponse reply = read(() -> rpc.lookup(LookupRequest.newBuilder(), keys, call));
    EntityDecoder decoder = new EntityDecoder(rpc.database());
    Map<Key, Versioned<Entity>> found = new HashMap<>(reply.getFoundCount() * 2);
    for (EntityResult result : reply.getFoundList()) {
      Versioned<Entity> entity = decoder.result(result);
      found.put(entity.value().key(), entity);
    }
    return new Lookup(found, reply.getDeferredList().stream().map(Database::decode).toList());
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return commits.commit(mutations, catalog, call);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return new BatchWrite(rpc, commits, call).run(mutations, catalog);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return read(new ScanRun(rpc, server, longRuns, scan, call)::read);
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    if (!aggregates || !ScanRun.isExact(scan) || scan.after() != null) {
      return OptionalLong.empty();
    }
    Segment range = Segment.of(scan, new NativeOrder(scan).columns());
    if (range.isEmpty()) {
      return OptionalLong.of(0);
    }
    try {
      var query = range.query(new EntityEncoder(rpc.database())).clearOrder().build();
      return OptionalLong.of(rpc.count(scan.range().kind().namespace(), query, call));
    } catch (RpcFailure failure) {
      if (!failure.is(Code.UNIMPLEMENTED)) {
        throw failure.ofRead();
      }
      aggregates = false;
      return OptionalLong.empty();
    }
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return read(() -> kinds.list(call));
  }

  @Override
  public List<Key> split(KindName kind, int parts, Call call) {
    return read(() -> kinds.split(kind, parts, call));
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
        && stored.isIndexedAs(
            Objects.requireNonNull(put.stores()), catalog.indexes(KindName.of(put.key())));
  }

  /** Leaves the native index, which other clients may need, to the owner of {@code index.yaml}. */
  @Override
  public void dropIndex(Index index, Call call) {}

  @Override
  public void close() {
    connection.release().run();
  }

  @Override
  public String toString() {
    return "datastore://" + rpc.database();
  }

  private interface Request<T> {
    T send() throws RpcFailure;
  }

  private static <T> T read(Request<T> request) {
    try {
      return request.send();
    } catch (RpcFailure failure) {
      throw failure.ofRead();
    }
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
        return new DatastoreBackend(Connection.borrowed(client), database, Server.Type.UNKNOWN);
      } else if (options != null) {
        return openLike(options);
      }
      String host = emulator != null ? emulator : Connection.emulatorFromEnvironment();
      if (host != null && !host.isBlank()) {
        return openEmulator(host);
      }
      DatastoreSettings.Builder settings = DatastoreSettings.newBuilder();
      return new DatastoreBackend(Connection.secure(settings), database, Server.Type.SERVICE);
    }

    private DatastoreBackend openLike(DatastoreOptions options) {
      String host = options.getHost();
      if (host.startsWith("http://")
          || options.getCredentials() == null
          || options.getCredentials() instanceof NoCredentials
          || host.matches("(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1]):\\d+")) {
        return openEmulator(host);
      }
      DatastoreSettings.Builder settings =
          DatastoreSettings.newBuilder()
              .setEndpoint(address(host, 443))
              .setUniverseDomain(options.getUniverseDomain())
              .setQuotaProjectId(options.getQuotaProjectId())
              .setCredentialsProvider(
                  FixedCredentialsProvider.create(options.getScopedCredentials()));
      return new DatastoreBackend(Connection.secure(settings), database, Server.Type.SERVICE);
    }

    private DatastoreBackend openEmulator(String host) {
      return new DatastoreBackend(
          Connection.plaintext(address(host, -1)), database, Server.Type.EMULATOR);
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
