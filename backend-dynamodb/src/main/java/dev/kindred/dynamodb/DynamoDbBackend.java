package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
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
import dev.kindred.spi.support.Workers;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * Stores all kinds and indexes in one DynamoDB table. Thread-safe.
 *
 * <p>Every read is strongly consistent, except through an eventual index or {@link
 * dev.kindred.Store#eventual()}. A commit is one conditional write or one DynamoDB transaction, and
 * the SDK never repeats it on its own.
 */
public final class DynamoDbBackend implements Backend {
  /** For calls that bring no threads of a store's. */
  private static final int REQUEST_THREADS = 16;

  private static final Traits TRAITS =
      Traits.defaults()
          .lookupKeys(Table.BATCH_GET)
          .writeKeys(Table.BATCH_WRITE)
          .writeBytes(1 << 20)
          .parallelism(16)
          .patches(true)
          .patchesEventual(true);

  private final @Nullable DynamoDbClient ownClient;
  private final Workers workers;
  private final Background background;
  private final Table table;
  private final HomeRegion home;
  private final EntityReader reader;
  private final KindRegistry registry;
  private final Patcher patcher;
  private final Committer committer;
  private final BatchWriter batchWriter;
  private final Reindexer reindexer;
  private final RangeScanner scanner;
  private final Sweeper sweeper;

  private DynamoDbBackend(DynamoDbClient client, boolean owned, String name) {
    this(client, owned, name, requestThreads(), Background.suiting(System.getenv()), Nonces::next);
  }

  DynamoDbBackend(
      DynamoDbClient client,
      boolean owned,
      String name,
      Workers workers,
      Background background,
      Supplier<String> nonces) {
    this.ownClient = owned ? client : null;
    this.workers = workers;
    this.background = background;
    this.table = new Table(client, !owned, name, workers);
    Shards shards = new Shards(table);
    TableScan scan = new TableScan(table, workers);
    this.home = new HomeRegion(table, client);
    this.reader = new EntityReader(table, shards, home, workers);
    this.registry = new KindRegistry(table, scan, reader, shards, workers);
    this.patcher = new Patcher(table, shards, nonces);
    LargeKinds largeKinds = new LargeKinds(table);
    Drafter drafter =
        new Drafter(table, shards, reader, home, largeKinds, new Carrier(false), nonces);
    CommitPoint commitPoint = new CommitPoint(table);
    Function<Drafter, Committer> committers =
        drafting ->
            new Committer(
                table,
                reader,
                registry,
                drafting,
                commitPoint,
                (catalog, call) -> new Cleanup(table, reader, background, catalog, call));
    this.committer = committers.apply(drafter);
    this.batchWriter =
        new BatchWriter(table, registry, drafter, committer, commitPoint, largeKinds, workers);
    this.reindexer =
        new Reindexer(
            table,
            reader,
            committers.apply(
                new Drafter(table, shards, reader, home, largeKinds, new Carrier(true), nonces)),
            workers);
    this.scanner = new RangeScanner(table, shards, reader, workers);
    this.sweeper = new Sweeper(table, scan, shards, registry, reader, workers);
  }

  /**
   * A backend on the application's client, which stays open when the backend is closed. The
   * client's retries are turned off for this backend's requests alone.
   *
   * @param table its name or its ARN
   */
  public static DynamoDbBackend of(DynamoDbClient client, String table) {
    return new DynamoDbBackend(
        requireNonNull(client, "client"), false, new TableName(table).text());
  }

  static DynamoDbBackend open(StoreUrl url) {
    if (!url.scheme().equals("dynamodb")) {
      throw url.malformed("expected dynamodb://TABLE?region=R");
    }
    TableName table = new TableName(url.allowOnly("region", "endpoint").location());
    return new DynamoDbBackend(Clients.open(url, table), true, table.text());
  }

  static Workers requestThreads() {
    return new Workers("kindred-dynamodb", REQUEST_THREADS, 0);
  }

  /**
   * Fails a global table over to this client's region. Processes of the former home are refused
   * their writes once they next read the catalog, so stop them first. Then call {@link
   * dev.kindred.Admin#scrub}, as an entity may have been replicated without its index entries.
   */
  public void makeHome() {
    home.moveHere(Call.within(StoreOptions.defaults().timeout()));
  }

  DynamoDbProbes probes() {
    return new DynamoDbProbes(table, background);
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public void prepare(Schema schema, Call call) {
    if (TableSetup.prepare(table, schema, () -> reader.catalog(call) == null, call)) {
      registry.forget();
    }
    registry.declare(schema, call);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    return reader.lookup(keys, consistency, call);
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return Committer.orFailure(
        () -> {
          if (mutations.stream().anyMatch(Mutation::writes)) {
            home.requireHere(call);
          }
          return mutations.size() == 1 && mutations.get(0) instanceof Mutation.Update update
              ? patcher.apply(update.patch(), catalog, call)
              : committer.commit(mutations, catalog, call);
        });
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return atHome(mutations, call, () -> batchWriter.write(mutations, catalog, call));
  }

  private List<Outcome> atHome(List<Mutation> mutations, Call call, Supplier<List<Outcome>> batch) {
    try {
      home.requireHere(call);
    } catch (StoreException e) {
      return Collections.nCopies(mutations.size(), Outcome.unwritten(e));
    }
    return batch.get();
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return scanner.scan(scan, call);
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return registry.kinds(call);
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return atHome(mutations, call, () -> reindexer.reindex(mutations, catalog, call));
  }

  @Override
  public void dropIndex(Index index, Call call) {
    home.requireHere(call);
    sweeper.dropIndex(index, call);
  }

  @Override
  public long sweep(Catalog catalog, Call call) {
    home.requireHere(call);
    background.await(call.remaining());
    return sweeper.sweep(catalog, call);
  }

  /**
   * Waits up to ten seconds for replaced index rows and chunks to be removed, then ends its
   * threads. Safe to repeat.
   */
  @Override
  public void close() {
    background.close();
    table.sender().close();
    workers.close();
    if (ownClient != null) {
      ownClient.close();
    }
  }
}
