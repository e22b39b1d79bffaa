package dev.kindred.testing;

import static dev.kindred.testing.JsonClient.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hc.core5.http.HttpEntity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpFaultProxyTest {
  // doc:start test-server
  @RegisterExtension static final TestServer SERVER = TestServers.dynalite();

  private final FaultProxy proxy = FaultProxy.http(SERVER.endpoint());
  // doc:end
  private final JsonClient client = new JsonClient(proxy.endpoint());
  private final JsonClient direct = new JsonClient(SERVER.endpoint());
  private final String table = UUID.randomUUID().toString();
  private final String item = "{TableName: '" + table + "', Item: {pk: {S: 'a'}, sk: {S: 'b'}}}";

  @BeforeEach
  void createTable() throws Exception {
    direct.createTable(table);
  }

  @AfterEach
  void closeProxy() {
    proxy.close();
  }

  @Test
  void aDroppedReplyWasApplied() throws Exception {
    // doc:start drop-reply
    proxy.on("PutItem").once(Fault.dropReply());

    assertThatThrownBy(() -> client.dynamo("PutItem", item)).isInstanceOf(IOException.class);
    assertThat(storedItems()).isEqualTo(1);
    assertThat(proxy.operations()).containsExactly("PutItem");
    // doc:end
  }

  @Test
  void aConnectionThatTheServerHasClosedIsNotUsedAgain() throws Exception {
    try (TestServer server = SERVER.unshared();
        FaultProxy before = FaultProxy.http(server.endpoint())) {
      JsonClient kept = new JsonClient(before.endpoint());
      kept.createTable(table);
      server.stop();
      server.start();
      assertThat(kept.dynamo("ListTables", "{}").path("TableNames")).isEmpty();
      assertThat(before.count("ListTables")).isOne();
    }
  }

  @Test
  void aDroppedRequestWasNot() throws Exception {
    proxy.onAny().once(Fault.dropRequest());
    assertThatThrownBy(() -> client.dynamo("PutItem", item)).isInstanceOf(IOException.class);
    assertThat(storedItems()).isZero();
  }

  @Test
  void aRuleHitsOnlyTheChosenRequests() throws Exception {
    FaultRule rule = proxy.on("PutItem").skip(1).times(2, Fault.throttle());
    assertThat(error(client.dynamo("ListTables", "{}"))).isEmpty();
    String throttled = "ProvisionedThroughputExceededException";
    for (String expected : new String[] {"", throttled, throttled, ""}) {
      assertThat(error(client.dynamo("PutItem", item))).isEqualTo(expected);
    }
    assertThat(rule.hits()).isEqualTo(2);
    assertThat(proxy.count("putItem")).isEqualTo(4);
    assertThat(proxy.roundTrips()).isEqualTo(5);
  }

  @Test
  void errorsAndAnswersNeverReachTheServer() throws Exception {
    proxy.onAny().once(Fault.error("TransactionConflictException", "say \"no\"\n"));
    proxy.onAny().once(Fault.answer("{\"made\": 1}"));
    assertThat(client.dynamo("PutItem", item).path("message").asText()).isEqualTo("say \"no\"\n");
    assertThat(client.dynamo("PutItem", item).has("made")).isTrue();
    assertThat(storedItems()).isZero();
  }

  @Test
  void aFaultCanEditTheReply() throws Exception {
    proxy
        .on(request -> request.is("ListTables"))
        .always(
            (request, server) -> {
              Reply reply = server.send(request.body());
              return reply.withBody(reply.text().replace(table, "edited"));
            });
    assertThat(client.dynamo("ListTables", "{}").toString()).contains("edited");
    proxy.reset();
    assertThat(client.dynamo("ListTables", "{}").toString()).contains(table);
    assertThat(proxy.count()).isEqualTo(1);
  }

  @Test
  void googleErrorsAreStatusMessages() throws Exception {
    proxy.on("commit").once(Fault.error("ABORTED", "no"));
    HttpRequest commit =
        HttpRequest.newBuilder(proxy.endpoint().resolve("/v1/projects/p:commit"))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    var response = JsonClient.HTTP.send(commit, HttpResponse.BodyHandlers.ofByteArray());
    assertThat(response.statusCode()).isEqualTo(409);
    assertThat(response.body()).containsExactly(0x08, 10, 0x12, 2, 'n', 'o');
  }

  @Test
  void delayIsAddedToEachRoundTrip() throws Exception {
    proxy.delay(Duration.ofMillis(50));
    long started = System.nanoTime();
    client.dynamo("PutItem", item);
    client.dynamo("PutItem", item);
    assertThat(Duration.ofNanos(System.nanoTime() - started).toMillis()).isGreaterThan(99);
  }

  @Test
  void worksWithoutGrpcOnTheClassPath() throws Exception {
    URL[] path =
        Stream.of(FaultProxy.class, HttpEntity.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(FaultProxy.class.getName());
      try (var bare =
          (AutoCloseable) type.getMethod("http", URI.class).invoke(null, SERVER.endpoint())) {
        new JsonClient((URI) type.getMethod("endpoint").invoke(bare)).dynamo("PutItem", item);
      }
    }
    assertThat(storedItems()).isEqualTo(1);
  }

  private int storedItems() throws Exception {
    return direct.dynamo("Scan", "{TableName: '" + table + "'}").get("Count").asInt();
  }
}
