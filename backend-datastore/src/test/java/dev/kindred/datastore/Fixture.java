package dev.kindred.datastore;

import com.google.cloud.NoCredentials;
import com.google.cloud.datastore.Datastore;
import com.google.cloud.datastore.DatastoreOptions;
import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.Entity;
import com.google.datastore.v1.LookupRequest;
import com.google.protobuf.TextFormat;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.support.Parts;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An empty project, which stores reach through a proxy and other clients reach directly. */
final class Fixture implements AutoCloseable {
  /** A lease that no test outlives, so that no renewal is counted among its requests. */
  static final StoreOptions OPTIONS =
      StoreOptions.defaults().catalogLease(Duration.ofHours(1), Duration.ofMinutes(1));

  /** A lease that a schema change or an upgrade can wait out. */
  static final StoreOptions BRIEF =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(50), Duration.ofSeconds(1));

  final String project = EmulatorStorage.newProject();
  final Database database = new Database(project, "");
  final FaultProxy proxy;
  private final TestServer server;
  private final Connection direct;
  private final List<Store> stores = new ArrayList<>();

  Fixture(TestServer server) {
    this.server = server.start();
    this.proxy = FaultProxy.grpc(server.endpoint());
    this.direct = Connection.plaintext(server.hostAndPort());
  }

  String url() {
    return "datastore://" + project + "?endpoint=" + proxy.hostAndPort();
  }

  Store open(Schema schema) {
    return open(schema, OPTIONS);
  }

  Store open(Schema schema, StoreOptions options) {
    Store store = Store.open(url(), schema, options);
    stores.add(store);
    store.applySchema();
    proxy.clearLog();
    return store;
  }

  /** Google's usual client, over HTTP. */
  Datastore vendorClient() {
    return DatastoreOptions.newBuilder()
        .setProjectId(project)
        .setHost(server.endpoint().toString())
        .setCredentials(NoCredentials.getInstance())
        .build()
        .getService();
  }

  /** An entity in the protocol's text format, where PROJECT stands for this project. */
  Entity message(String text) {
    try {
      return TextFormat.parse(text.replace("PROJECT", project), Entity.class);
    } catch (TextFormat.ParseException e) {
      throw new UncheckedIOException(e);
    }
  }

  void putNative(Key key, String properties) {
    commit(Stream.of(message(properties).toBuilder().setKey(database.encode(key)).build()));
  }

  /** Stores entities as another client would: under none of Kindred's limits or deadlines. */
  void putNative(List<dev.kindred.Entity> entities) {
    Parts.of(entities, 100)
        .forEach(some -> commit(some.stream().map(new EntityEncoder(database)::entity)));
  }

  void putNative(dev.kindred.Entity entity) {
    putNative(List.of(entity));
  }

  private void commit(Stream<Entity> entities) {
    CommitRequest.Builder request =
        CommitRequest.newBuilder()
            .setProjectId(project)
            .setMode(CommitRequest.Mode.NON_TRANSACTIONAL);
    entities.forEach(entity -> request.addMutationsBuilder().setUpsert(entity));
    direct.client().commit(request.build());
  }

  Entity getNative(Key key) {
    LookupRequest.Builder request = LookupRequest.newBuilder().setProjectId(project);
    return direct
        .client()
        .lookup(request.addKeys(database.encode(key)).build())
        .getFound(0)
        .getEntity();
  }

  @Override
  public void close() {
    stores.forEach(Store::close);
    direct.close();
    proxy.close();
  }
}
