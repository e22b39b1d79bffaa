package dev.kindred.datastore;

import com.google.cloud.datastore.v1.DatastoreClient;
import dev.kindred.conformance.Storage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.support.Reads;
import io.grpc.ClientInterceptor;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Namespaces of its own in a database that may hold other data. Closing it empties them. */
final class ConfinedStorage implements Storage {
  private final String project;
  private final String database;
  private final DatastoreClient client;

  ConfinedStorage(
      String project, String database, Function<ClientInterceptor, DatastoreClient> connect) {
    this.project = project;
    this.database = database;
    this.client = connect.apply(new PrivateNamespaces());
  }

  @Override
  public Backend open() {
    return DatastoreBackend.builder(project).database(database).client(client).open();
  }

  @Override
  public void close() {
    Call call = Call.within(Duration.ofMinutes(10));
    try (Backend backend = open()) {
      for (KindName kind : Reads.retrying(call, () -> backend.kinds(call))) {
        Scan keys = Range.ofKeys(kind).scan().keysOnly().batch(null, 500);
        Supplier<List<Row>> next =
            () -> Reads.retrying(call, () -> backend.scan(keys, call)).rows();
        for (List<Row> rows = next.get(); !rows.isEmpty(); rows = next.get()) {
          backend.write(
              rows.stream().map(row -> Mutation.delete(row.entity().key())).toList(),
              Catalog.EMPTY,
              call);
        }
      }
    } finally {
      client.close();
    }
  }
}
