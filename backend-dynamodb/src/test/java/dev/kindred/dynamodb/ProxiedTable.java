package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** The base of tests that watch and disturb the requests of a store on a fresh table. */
abstract class ProxiedTable {
  @RegisterExtension static final TestServer DYNALITE = TestServers.dynalite();

  static final Index STRONG = Index.on("Strong").equalTo("status").asc("rank");
  static final Index EVENTUAL = Index.on("Eventual").equalTo("status").asc("rank").eventual();
  static final Schema SCHEMA =
      Schema.of(
          STRONG, EVENTUAL, Index.on("Ticket").equalTo("status").asc("rank").carrying("title"));

  final TableStorage storage = new TableStorage(DYNALITE);
  final FaultProxy proxy = storage.proxy();
  final Background background = Background.suiting(Map.of());

  /** Reaches the table past the proxy. */
  final DynamoDbClient direct = TableStorage.client(DYNALITE.endpoint()).build();

  /** On a client with the SDK's own retries, as an application would bring it. */
  private final DynamoDbClient client = TableStorage.client(proxy.endpoint()).build();

  final Backend backend =
      new DynamoDbBackend(
          client,
          false,
          storage.table(),
          DynamoDbBackend.requestThreads(),
          background,
          Nonces::next);

  /** Its lease is long, so that no renewal shows among the requests. */
  final Store store =
      Store.open(
          backend,
          SCHEMA,
          StoreOptions.defaults().catalogLease(Duration.ofHours(1), Duration.ofHours(1)));

  @BeforeEach
  void createTable() {
    store.applySchema();
    // A process's first write to a kind registers it, and its first cursor needs a secret.
    List<Entity> some = List.of(entity("Strong", 1), entity("Strong", 2), entity("Eventual", 1));
    some.forEach(store::put);
    assertThat(store.page(Query.of("Strong"), 1).next()).isPresent();
    keys(some).forEach(store::delete);
    background.await(Duration.ofMinutes(1));
    proxy.clearLog();
  }

  @AfterEach
  void dropTable() {
    proxy.reset();
    store.close();
    client.close();
    direct.close();
    storage.close();
  }

  static Entity entity(String kind, long id) {
    return Entity.builder(Key.of(kind, id)).set("status", "open").set("rank", id).build();
  }

  static List<Entity> entities(String kind, int count) {
    return LongStream.rangeClosed(1, count).mapToObj(id -> entity(kind, id)).toList();
  }

  static List<Key> keys(List<Entity> entities) {
    return entities.stream().map(Entity::key).toList();
  }

  static Entity with(Entity entity, String property, Object value) {
    return entity.toBuilder().set(property, value).build();
  }

  static Entity sized(Entity entity, int bytes) {
    return entity.toBuilder().setUnindexed("body", "x".repeat(bytes)).build();
  }

  static Query open(String kind) {
    return Query.of(kind).eq("status", "open").orderBy("rank");
  }

  static Call call() {
    return Call.within(Duration.ofMinutes(1));
  }

  Catalog catalog() {
    return Catalog.fromEntity(Reads.get(backend, SystemKeys.CATALOG, call()).value());
  }

  /** The items whose partition keys start so, once the cleanups have ended. */
  List<Item> stored(String prefix) {
    background.await(Duration.ofMinutes(1));
    return direct.scanPaginator(request -> request.tableName(storage.table())).items().stream()
        .map(Item::new)
        .filter(item -> item.text(Item.PARTITION).startsWith(prefix))
        .toList();
  }

  static String partition(Key key) {
    return Addresses.entity(key, Addresses.SHARDS).text(Item.PARTITION);
  }

  void assertCost(Consumer<Store> action, int reads, int writes, String... requests) {
    background.await(Duration.ofMinutes(1));
    proxy.clearLog();
    Usage usage = new Usage();
    action.accept(store.metered(usage));
    background.await(Duration.ofMinutes(1));
    assertThat(proxy.operations()).containsExactly(requests);
    assertThat(List.of(usage.requests(), usage.reads(), usage.writes()))
        .containsExactly((long) requests.length, (long) reads, (long) writes);
  }
}
