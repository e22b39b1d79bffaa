package dev.kindred.datastore;

import static dev.kindred.datastore.RequestsTest.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.google.api.gax.rpc.StatusCode;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.DatastoreSettings;
import com.google.common.collect.Sets;
import com.google.datastore.v1.RunQueryRequest;
import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.kindred.CommitUnknownException;
import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.testing.Fault;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectingTest {
  private static final Key KEY = Key.of("Row", 1);

  @AutoClose private final Fixture fixture = new Fixture(Emulators.DATASTORE);
  private final String project = fixture.project;
  private final String emulator = fixture.proxy.hostAndPort();

  @Test
  void theModuleBindsAStore() {
    Schema schema = Schema.of();
    // doc:start datastore-module
    Injector injector =
        Guice.createInjector(
            new DatastoreModule(DatastoreBackend.builder(project).emulator(emulator), schema));
    Store store = injector.getInstance(Store.class);
    // doc:end
    try (store) {
      store.put(row(1, 1));
    }
    assertThat(fixture.getNative(KEY).containsProperties("v")).isTrue();
  }

  @Test
  void theSchemaGivesIndexYaml(@TempDir Path directory) throws IOException {
    // doc:start datastore-index-yaml
    Schema schema = Schema.of(Index.on("Order").equalTo("customer").desc("total"));
    Files.writeString(directory.resolve("index.yaml"), SchemaFiles.toIndexYaml(schema));
    // doc:end
    assertThat(directory.resolve("index.yaml")).content().contains("total", "desc");
  }

  @Test
  void aScatteredPrefixKeepsARisingTimeOutOfEveryIndex() {
    Store store = fixture.open(Index.builtIn("Reading", "deviceAndTime"));
    for (int second = 0; second < 4; second++) {
      String device = second % 2 == 0 ? "9f3a" : "9f3ab";
      Instant at = Instant.ofEpochSecond(second);
      // doc:start datastore-rising-put
      store.put(
          Entity.builder(Key.incomplete("Reading"))
              .setUnindexed("at", at)
              .set("deviceAndTime", CompositeName.of(device, at).toString())
              .build());
      // doc:end
    }
    String device = "9f3a";
    // doc:start datastore-rising-query
    Query latest =
        Query.of("Reading")
            .startsWith("deviceAndTime", CompositeName.of(device).toString())
            .orderByDesc("deviceAndTime");
    // doc:end
    assertThat(store.list(latest))
        .map(reading -> reading.getInstant("at").getEpochSecond())
        .containsExactly(2L, 0L);
  }

  @Test
  void theVendorsEmulatorSettingIsFollowed() {
    System.setProperty("DATASTORE_EMULATOR_HOST", "http://" + emulator);
    try {
      // Checked first, so that a fault here cannot send the store to the real service.
      assertThat(Connection.emulatorFromEnvironment()).isEqualTo("http://" + emulator);
      try (Store store = Store.open("datastore://" + project, Schema.of())) {
        assertThat(store.get(KEY)).isEmpty();
      }
      assertThat(fixture.proxy.operations()).contains("Lookup");
    } finally {
      System.clearProperty("DATASTORE_EMULATOR_HOST");
    }
  }

  @Test
  void aNamedDatabaseIsNamedInRequestsAndKeys() {
    fixture
        .proxy
        .on("RunQuery")
        .always(
            (request, server) -> {
              RunQueryRequest sent = RunQueryRequest.parseFrom(request.body());
              return request.error(
                  "NOT_FOUND", sent.getDatabaseId() + " " + sent.getPartitionId().getDatabaseId());
            });
    try (Store store = Store.open("datastore://p/eu?endpoint=" + emulator, Schema.of())) {
      assertThatThrownBy(() -> store.list(Query.of("Row"))).hasMessageContaining("eu eu");
    }
  }

  @Test
  void theApplicationsClientStaysOpenAndNeverResendsACommit() throws IOException {
    ManagedChannel channel = ManagedChannelBuilder.forTarget(emulator).usePlaintext().build();
    DatastoreSettings.Builder settings = Connection.overChannel(emulator, channel);
    settings
        .commitSettings()
        .setRetryableCodes(StatusCode.Code.UNAVAILABLE)
        .setRetrySettings(settings.lookupSettings().getRetrySettings());
    try (DatastoreClient client = DatastoreClient.create(settings.build())) {
      for (long id = 1; id <= 2; id++) {
        var entity = row(id, 1);
        try (Store store =
            Store.open(DatastoreBackend.builder(project).client(client).open(), Schema.of())) {
          store.applySchema();
          fixture.proxy.on("Commit").once(Fault.dropReply());
          assertThatThrownBy(() -> store.insert(entity)).isInstanceOf(CommitUnknownException.class);
          assertThat(store.get(entity.key())).contains(entity);
        }
      }
    } finally {
      channel.shutdownNow();
    }
  }

  @Test
  void closingEndsTheClientsThreads() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Store store = Store.open(fixture.url(), Schema.of())) {
      fixture.proxy.on("Lookup").once(Fault.dropReply());
      store.transact(tx -> tx.put(row(2, tx.get(KEY).isPresent())));
    }
    for (Thread thread : Sets.difference(Thread.getAllStackTraces().keySet(), before)) {
      // The proxy's own threads, and gRPC's, which it shares, outlive the store.
      if (!thread.getName().matches("kindred-proxy|grpc-.*")) {
        assertTimeoutPreemptively(Duration.ofSeconds(5), () -> thread.join(), thread.getName());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "p/db/more", "p/", "a b", "p/d b"})
  void aMalformedLocationIsRefused(String location) {
    assertThatThrownBy(() -> Backend.open("datastore://" + location + "?endpoint=" + emulator))
        .isInstanceOf(InvalidInputException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "127.0.0.1", "127.0.0.1:99999", "127.0.0.1/x:1"})
  void aMalformedEmulatorAddressIsRefused(String address) {
    assertThatThrownBy(() -> DatastoreBackend.builder(project).emulator(address))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("HOST:PORT");
  }
}
