package dev.kindred.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TestServersTest {
  private static final String INDEXES =
      """
      indexes:
      - kind: Room
        properties:
        - name: floor
        - name: price
      """;

  private static String sortedRooms(String first, String second) {
    return "{query: {kind: [{name: 'Room'}], order: [{property: {name: '%s'}}, {property: {name: '%s'}}]}}"
        .formatted(first, second);
  }

  @Test
  void equalCallsShareOneServer() {
    assertThat(TestServers.datastoreRequiringIndexes(INDEXES))
        .isSameAs(TestServers.datastoreRequiringIndexes(INDEXES))
        .isNotSameAs(TestServers.datastore());
    assertThat(TestServers.redis()).isSameAs(TestServers.redis());
  }

  @Test
  void datastoreServesOnlyDeclaredIndexes() throws Exception {
    try (TestServer server = TestServers.datastoreRequiringIndexes(INDEXES).unshared();
        FaultProxy proxy = FaultProxy.http(server.endpoint())) {
      JsonClient client = new JsonClient(proxy.endpoint());
      assertThat(client.datastore("runQuery", sortedRooms("floor", "price")).has("batch")).isTrue();
      assertThat(client.datastore("runQuery", sortedRooms("price", "floor")).toString())
          .contains("FAILED_PRECONDITION");
      assertThat(proxy.operations()).containsExactly("runQuery", "runQuery");
    }
  }

  @Test
  void firestoreSpeaksDatastore() throws Exception {
    try (TestServer server = TestServers.firestoreInDatastoreMode().unshared()) {
      JsonClient client = new JsonClient(server.endpoint());
      assertThat(client.datastore("runQuery", sortedRooms("a", "b")).has("batch")).isTrue();
    }
  }

  @Test
  void spannerAnswersThroughTheProxy() {
    byte[] parentField = "\n\nprojects/p".getBytes(UTF_8);
    try (TestServer server = TestServers.spannerWithFaultInjection().unshared();
        FaultProxy proxy = FaultProxy.grpc(server.endpoint());
        GrpcClient client = new GrpcClient(proxy.port())) {
      String method = "google.spanner.admin.instance.v1.InstanceAdmin/ListInstanceConfigs";
      assertThat(client.call(method, parentField).text()).contains("emulator-config");
    }
  }

  @Test
  void motoAnswersThroughTheProxy() throws Exception {
    try (TestServer server = TestServers.moto().unshared();
        FaultProxy proxy = FaultProxy.http(server.endpoint())) {
      JsonClient client = new JsonClient(proxy.endpoint());
      client.createTable("rooms");
      assertThat(client.dynamo("ListTables", "{}").at("/TableNames/0").asText()).isEqualTo("rooms");
    }
  }

  @Test
  void redisRestartsEmptyOnTheSamePort() throws Exception {
    try (TestServer redis = TestServers.redis().unshared()) {
      int port = redis.port();
      assertThat(send(port, "INCR n")).isEqualTo(":1");
      assertThat(send(port, "INCR n")).isEqualTo(":2");
      redis.stop();
      assertThatThrownBy(() -> send(redis.port(), "PING")).isInstanceOf(ConnectException.class);
      redis.start();
      assertThat(send(port, "INCR n")).isEqualTo(":1");
    }
  }

  @Test
  void delayProxyAddsLatency() throws Exception {
    Duration delay = Duration.ofMillis(100);
    try (TestServer redis = TestServers.redis().unshared();
        DelayProxy proxy = DelayProxy.tcp(redis.endpoint(), delay)) {
      long started = System.nanoTime();
      assertThat(send(proxy.port(), "PING")).isEqualTo("+PONG");
      assertThat(Duration.ofNanos(System.nanoTime() - started)).isGreaterThanOrEqualTo(delay);
    }
  }

  @Test
  void delayProxyResetsConnectionsAndAcceptsNewOnes() throws Exception {
    try (TestServer redis = TestServers.redis().unshared();
        DelayProxy proxy = DelayProxy.tcp(redis.endpoint(), Duration.ZERO);
        Socket socket = new Socket(ServerProcess.LOOPBACK, proxy.port())) {
      socket.getOutputStream().write("PING\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(7)).asString(UTF_8).isEqualTo("+PONG\r\n");
      proxy.resetConnections();
      assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketException.class);
      assertThat(send(proxy.port(), "PING")).isEqualTo("+PONG");
    }
  }

  private static String send(int port, String command) throws IOException {
    try (Socket socket = new Socket(ServerProcess.LOOPBACK, port)) {
      socket.getOutputStream().write((command + "\r\n").getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
  }

  /** Linux hands out ports from 32,768 on, and other systems from 49,152. */
  @Test
  void noSocketThatAsksForAnyPortCanTakeThatOfAStartingServer() throws IOException {
    assertThat(List.of(ServerProcess.freePort(), ServerProcess.freePort()))
        .doesNotHaveDuplicates()
        .allMatch(port -> port < 32_768);
  }
}
