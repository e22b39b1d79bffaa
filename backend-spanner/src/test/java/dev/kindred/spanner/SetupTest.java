package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Spanner;
import com.google.inject.Guice;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.testing.Fault;
import dev.kindred.testing.Hold;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SetupTest extends OnEmulator {
  private static final Entity ORDER = Entity.builder(Key.of("Order", 7)).set("total", 5).build();

  @Test
  void aMissingDatabaseNamesTheFixAndWorksAfterIt() {
    store = Store.open(backend, Schema.of());
    assertThatThrownBy(() -> store.get(ORDER.key()))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContainingAll(storage.database.getName(), "applySchema()");
    store.applySchema();
    assertThat(store.get(ORDER.key())).isEmpty();
  }

  @Test
  void severalCallersMayCreateTheTablesInAnExistingDatabaseAtOnce() throws Exception {
    createDatabase(List.of());
    Runnable prepare = () -> backend.prepare(Schema.of(), Call.within(Duration.ofMinutes(1)));
    Stream.generate(() -> CompletableFuture.runAsync(prepare, task -> new Thread(task).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
    open(Schema.of());
    store.put(ORDER);
    assertThat(store.get(ORDER.key())).contains(ORDER);
  }

  @Test
  void aSchemaChangeThatGetsNoAnswerEndsAtItsDeadlineAndCanBeRepeated() throws Exception {
    createDatabase(List.of());
    proxy.on("UpdateDatabaseDdl").always(Hold.request());
    assertThatThrownBy(() -> backend.prepare(Schema.of(), Call.within(Duration.ofMillis(500))))
        .isInstanceOf(DeadlineExceededException.class);
    proxy.clearFaults();
    proxy.on("UpdateDatabaseDdl").once(Fault.dropReply());
    open(Schema.of());
    assertThat(store.get(ORDER.key())).isEmpty();
  }

  @Test
  void afterThePrintedDdlNoAdminRequestIsSent() throws Exception {
    createDatabase(SpannerBackend.ddl());
    store = Store.open(backend, Schema.of());
    store.applySchema();
    store.put(ORDER);
    assertThat(proxy.operations()).noneMatch(operation -> operation.contains("Database"));
  }

  @Test
  void anotherTableOfTheSameNameIsLeftAlone() throws Exception {
    createDatabase(List.of("CREATE TABLE Entities (Id INT64) PRIMARY KEY (Id)"));
    assertThatThrownBy(() -> open(Schema.of()))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContainingAll("Cannot change the schema", "IndexEntries");
    assertThat(sql("SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ''"))
        .hasSize(1);
  }

  @Test
  void theApplicationsClientStaysOpen() {
    Spanner spanner = client;
    DatabaseId database = storage.database;
    Schema schema = Schema.of();
    // doc:start spanner-own-client
    try (Store orders = Store.open(SpannerBackend.using(spanner, database), schema)) {
      orders.applySchema();
      orders.put(Entity.builder(Key.incomplete("Order")).set("total", 1250).build());
    } // the client stays open
    // doc:end
    assertThat(sql("SELECT 1 FROM Entities WHERE Kind = 'Order'")).hasSize(1);
    assertThatThrownBy(() -> SpannerBackend.using(spanner, DatabaseId.of("other", "ii", "dd")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("test-project");
  }

  @Test
  void theModuleTakesAUrlOrAClient() {
    SpannerModule byUrl = new SpannerModule(storage.url(proxy.hostAndPort()), Schema.of());
    SpannerModule byClient = new SpannerModule(client, storage.database, Schema.of());
    try (Store first = Guice.createInjector(byUrl).getInstance(Store.class);
        Store second = Guice.createInjector(byClient).getInstance(Store.class)) {
      first.applySchema();
      first.put(ORDER);
      assertThat(second.get(ORDER.key())).contains(ORDER);
    }
  }

  @Test
  void aMalformedUrlIsRefused() {
    String endpoint = "?endpoint=" + proxy.hostAndPort();
    for (String url :
        List.of(
            "spanner://p/instance" + endpoint,
            "spanner://p/instance/db/more" + endpoint,
            "spanner://p/Instance/db" + endpoint,
            "spanner://p/instance/d`b" + endpoint,
            "spanner://p/instance/db" + endpoint + "&region=x",
            "other://p/instance/db" + endpoint)) {
      assertThatThrownBy(() -> SpannerBackend.open(url), url)
          .isInstanceOf(InvalidInputException.class);
    }
    assertThat(proxy.count()).isZero();
  }
}
