package dev.kindred.datastore;

import static dev.kindred.datastore.RequestsTest.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.DatastoreSettings;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.testing.Hold;
import dev.kindred.testing.TestServer;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the strict server and a real connection show. */
class StrictServerTest {
  private static final Key KEY = Key.of("Row", 1);
  private static final TestServer SERVER = Emulators.DATASTORE.strict();

  @AutoClose private final Fixture fixture = new Fixture(SERVER);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSilentConnectionIsReplaced(boolean tls) {
    Backend backend =
        tls
            ? OverTls.open(fixture.project, SERVER)
            : DatastoreBackend.builder(fixture.project).emulator(SERVER.hostAndPort()).open();
    try (Store store = Store.open(backend, Schema.of(), Fixture.OPTIONS)) {
      for (int i = 0; i < 8; i++) {
        store.put(row(1, i)); // opens each channel of the pool
      }
      SERVER.silenceConnections();

      Store hasty = store.withTimeout(Duration.ofMillis(400));
      assertThatThrownBy(() -> hasty.get(KEY)).isInstanceOf(UnavailableException.class);
      // On a slow machine that get may have ended too soon after its request to tell a silence.
      assertThat(store.get(KEY)).contains(row(1, 7));
      for (int i = 0; i < 8; i++) {
        store.put(row(1, i));
      }
    }
  }

  @Test
  void anApplicationsOwnClientReachesTheServerOverTls() throws IOException {
    // doc:start strict-tls
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(new InetSocketAddress("127.0.0.1", SERVER.port()))
            .sslContext(GrpcSslContexts.forClient().trustManager(TestServer.trustManager()).build())
            .build();
    // doc:end
    try (DatastoreClient client =
            DatastoreClient.create(Connection.overChannel(SERVER.hostAndPort(), channel).build());
        Store store =
            Store.open(
                DatastoreBackend.builder(fixture.project).client(client).open(), Schema.of())) {
      store.put(row(1, 1));
    } finally {
      channel.shutdownNow();
    }
    assertThat(fixture.getNative(KEY).containsProperties("v")).isTrue();
  }

  @Test
  void channelsHaveAKeepAliveAndAPoolThatGrows() {
    var channels = Connection.channels(null, "127.0.0.1:1");
    assertThat(channels.getKeepAliveTimeDuration()).isEqualTo(Duration.ofSeconds(30));
    assertThat(channels.getChannelPoolSettings().getMaxChannelCount()).isEqualTo(200);
  }

  /** Only settings are built here; nothing connects. */
  @Test
  void theServiceIsKnownFromTheSettingsAlone() throws IOException {
    assertThat(Connection.reachesGoogle(DatastoreSettings.newBuilder().build())).isTrue();
    assertThat(
            Connection.reachesGoogle(
                DatastoreSettings.newBuilder().setEndpoint("127.0.0.1:443").build()))
        .isFalse();
    assertThat(
            Connection.reachesGoogle(
                DatastoreSettings.newBuilder()
                    .setCredentialsProvider(NoCredentialsProvider.create())
                    .build()))
        .isFalse();
  }

  @Test
  void aDatabaseWhoseNamespacesCannotBeListedInTimeStillOpens() {
    fixture.putNative(
        KEY.inNamespace("tenant"), "properties { key: 'v' value { integer_value: 1 } }");
    Hold hold = Hold.request();
    fixture.proxy.on(request -> request.text().contains("__kind__")).once(hold);
    try (Store store =
        Store.open(
            fixture.url(),
            Index.builtIn("Row", "v"),
            StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofSeconds(2)))) {
      store.get(KEY);
      store.withTimeout(Duration.ofSeconds(6)).put(row(2, 2));
      hold.release();
      Query tenants = Query.of("Row").inNamespace("tenant").eq("v", 1);
      assertThatThrownBy(() -> store.list(tenants)).isInstanceOf(IndexNotReadyException.class);
      store.applySchema();
      assertThat(store.list(tenants)).hasSize(1);
    }
  }

  @Test
  void namespacesAreListedSideBySide() {
    Store store = fixture.open(Schema.of());
    store.putAll(
        IntStream.range(0, 40).mapToObj(n -> row(1, n).withKey(KEY.inNamespace("t" + n))).toList());
    // No listing of kinds is answered until four are under way.
    CountDownLatch together = new CountDownLatch(4);
    fixture
        .proxy
        .on(request -> request.text().contains("__kind__"))
        .always(
            (request, server) -> {
              together.countDown();
              together.await();
              return server.send(request.body());
            });
    assertThat(store.withTimeout(Duration.ofSeconds(30)).admin().namespaces()).hasSize(40);
  }
}
