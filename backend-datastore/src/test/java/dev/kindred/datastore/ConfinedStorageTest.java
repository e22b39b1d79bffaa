package dev.kindred.datastore;

import static dev.kindred.datastore.RequestsTest.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.datastore.v1.DatastoreClient;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.conformance.Conformance;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The harness of {@link OwnProjectConformance}, on an emulator. */
class ConfinedStorageTest {
  @AutoClose private final Fixture fixture = new Fixture(Emulators.DATASTORE);

  private final List<ManagedChannel> channels = new ArrayList<>();

  @AfterEach
  void closeChannels() {
    channels.forEach(ManagedChannel::shutdownNow);
  }

  @Test
  void seesAndRemovesOnlyWhatItCreated() {
    Store owner = fixture.open(Schema.of());
    Entity elsewhere = row(1, "kept").withKey(Key.of("Row", 1).inNamespace("tenant"));
    owner.put(row(1, "kept"));
    owner.put(elsewhere);
    try (Backend whole = Backend.open(fixture.url())) {
      Call call = Call.within(Duration.ofMinutes(1));
      var before = whole.kinds(call);
      try (ConfinedStorage storage = new ConfinedStorage(fixture.project, "", this::connect);
          Store guest = Store.open(storage.open(), Schema.of())) {
        assertThat(guest.list(Query.of("Row"))).isEmpty();
        guest.put(row(1, Key.of("Row", 2)));
        guest.put(Entity.builder(elsewhere.key().inNamespace("z".repeat(100))).build());
        guest.delete(elsewhere.key());
        assertThat(guest.list(Query.of("Row"))).containsExactly(row(1, Key.of("Row", 2)));
      }
      assertThat(whole.kinds(call)).isEqualTo(before);
    }
    assertThat(owner.get(Key.of("Row", 1))).contains(row(1, "kept"));
    assertThat(owner.get(elsewhere.key())).contains(elsewhere);
  }

  @Test
  void writesTheIndexesThatTheSuiteNeeds() throws IOException {
    Path file = Files.createDirectories(Path.of("target", "conformance")).resolve("index.yaml");
    Files.writeString(file, SchemaFiles.toIndexYaml(Conformance.allIndexes()));
    assertThat(file).content().contains("indexes:", "ancestor");
  }

  private DatastoreClient connect(ClientInterceptor confinement) {
    String address = fixture.proxy.hostAndPort();
    ManagedChannel channel =
        ManagedChannelBuilder.forTarget(address).usePlaintext().intercept(confinement).build();
    channels.add(channel);
    try {
      return DatastoreClient.create(Connection.overChannel(address, channel).build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
