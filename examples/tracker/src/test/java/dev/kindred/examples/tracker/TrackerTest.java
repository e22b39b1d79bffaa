package dev.kindred.examples.tracker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kindred.Store;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.testing.TestServers;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole service over HTTP. Only the property {@code kindred.url} differs between backends. */
@ParameterizedClass
@ValueSource(strings = {"memory", "sqlite", "postgresql", "dynamodb", "datastore", "spanner"})
class TrackerTest {
  private static final JsonMapper JSON = new JsonMapper();
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final AtomicInteger TENANTS = new AtomicInteger();
  private static volatile Duration ahead = Duration.ZERO;
  private static ConfigurableApplicationContext application;

  @TempDir static Path folder;
  @Parameter String backend;

  /** Each test has a tenant of its own. */
  private final Client ann = new Client("t" + TENANTS.incrementAndGet(), "none").signIn("ann");

  private static String url(String backend) {
    String name = "tracker" + UUID.randomUUID().toString().substring(0, 8);
    return switch (backend) {
      case "sqlite" -> "sqlite:" + folder.resolve(name + ".db");
      case "postgresql" ->
          "postgresql://"
              + TestServers.postgresql().hostAndPort()
              + "/postgres?user=postgres&schema="
              + name;
      case "dynamodb" -> "dynamodb://" + name + "?endpoint=" + TestServers.dynalite().hostAndPort();
      case "datastore" ->
          "datastore://" + name + "?endpoint=" + TestServers.datastore().hostAndPort();
      case "spanner" ->
          "spanner://test-project/test-instance/"
              + name
              + "?endpoint="
              + TestServers.spanner().hostAndPort();
      default -> "mem:";
    };
  }

  @BeforeParameterizedClassInvocation
  static void start(String backend) {
    InstantSource time = () -> Instant.now().plus(ahead);
    application =
        new SpringApplicationBuilder(Tracker.class)
            .initializers(
                context ->
                    context
                        .getBeanFactory()
                        .registerSingleton("clock", time.withZone(ZoneOffset.UTC)))
            .run(
                "--kindred.url=" + url(backend),
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--logging.level.root=error",
                "--spring.main.banner-mode=off");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    if (application != null) {
      application.close();
    }
  }

  private record Client(String tenant, String session) {
    HttpResponse<String> send(String method, String path, Object body) {
      String port = application.getEnvironment().getProperty("local.server.port");
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
              .headers("Tenant", tenant, "Session", session, "Content-Type", "application/json")
              .method(
                  method,
                  HttpRequest.BodyPublishers.ofString(
                      body == null ? "" : JSON.writeValueAsString(body)))
              .build();
      return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    JsonNode call(String method, String path, Object body) {
      HttpResponse<String> response = send(method, path, body);
      assertThat(response.statusCode())
          .as("%s %s: %s", method, path, response.body())
          .isBetween(200, 299);
      return JSON.readTree(response.body());
    }

    JsonNode get(String path) {
      return call("GET", path, null);
    }

    int statusOf(String path) {
      return send("GET", path, null).statusCode();
    }

    Client signIn(String user) {
      return new Client(
          tenant, call("POST", "/sessions?user=" + user, null).get("token").asString());
    }

    /** Returns the path of the new issue. */
    String create(String title, int points, String... labels) {
      return "/issues/"
          + call(
                  "POST",
                  "/issues",
                  Map.of("title", title, "points", points, "labels", labels, "assignee", "bob"))
              .get("id");
    }
  }

  private static List<String> titles(JsonNode issues) {
    return issues.findValuesAsString("title");
  }

  private void eventually(String path, String... texts) {
    await()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () ->
                assertThat(ann.get(path).findValuesAsString("text"))
                    .containsExactlyInAnyOrder(texts));
  }

  @Test
  void anEditNeedsTheLatestVersion() {
    String issue = ann.create("Crash", 3);
    Map<String, Object> edit = Map.of("title", "Crash on save", "version", 0);
    assertThat(ann.signIn("bob").call("PUT", issue, edit).get("version").asInt()).isOne();
    assertThat(ann.send("PUT", issue, edit).statusCode()).isEqualTo(409);
    assertThat(ann.get(issue).get("title").asString()).isEqualTo("Crash on save");
    assertThat(ann.get(issue).get("reporter").asString()).isEqualTo("ann");
    assertThat(ann.send("POST", "/issues", Map.of()).statusCode()).isEqualTo(400);
    Map<String, Object> tooLong = Map.of("title", "Crash", "assignee", "x".repeat(2_000));
    assertThat(ann.send("POST", "/issues", tooLong).statusCode()).isEqualTo(400);
  }

  @Test
  void theListScreenFiltersSortsAndPages() {
    ann.create("a", 1, "bug", "ui");
    ann.create("b", 5, "bug");
    ann.create("c", 3, "bug", "ui");
    ann.call("POST", ann.create("d", 8, "ui") + "/close", null);

    assertThat(titles(ann.get("/issues"))).containsExactly("d", "c", "b", "a");
    assertThat(titles(ann.get("/issues?label=ui&label=bug&oldestFirst=true")))
        .containsExactly("a", "c");
    assertThat(titles(ann.get("/assignees/bob/issues"))).containsExactly("b", "c", "a");

    String open = "/issues?state=OPEN&size=2&cursor=";
    String next = ann.get(open).get("next").asString();
    JsonNode last = ann.get(open + next);
    assertThat(titles(last)).containsExactly("a");
    assertThat(last.get("next").isNull()).isTrue();
    assertThat(titles(ann.get(open + last.get("previous").asString()))).containsExactly("c", "b");
    assertThat(ann.statusOf(open + "nonsense")).isEqualTo(400);
    assertThat(ann.statusOf("/issues?cursor=" + next)).isEqualTo(400);
  }

  @Test
  void aTenantSeesNothingOfAnother() {
    String issue = ann.create("Secret", 1);
    Client stranger = new Client(ann.tenant + "x", ann.session);
    assertThat(stranger.statusOf(issue)).isEqualTo(401);
    Client eve = stranger.signIn("eve");
    assertThat(eve.statusOf(issue)).isEqualTo(404);
    assertThat(titles(eve.get("/issues"))).isEmpty();
    assertThat(new Client("no good", ann.session).statusOf(issue)).isEqualTo(400);
  }

  @Test
  void aSessionEndsAfterEightHours() {
    ahead = ahead.plusHours(7);
    assertThat(ann.statusOf("/inbox")).isEqualTo(200);
    ahead = ahead.plusHours(1);
    assertThat(ann.statusOf("/inbox")).isEqualTo(401);
  }

  @Test
  void closingFromSeveralSidesCountsAndNotifiesOnce() {
    String issue = ann.create("Crash", 3);
    ann.create("Typo", 1);
    ann.create("Leak", 5);
    Stream.generate(
            () ->
                CompletableFuture.runAsync(
                    () -> ann.call("POST", issue + "/close", null),
                    task -> new Thread(task).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(ann.get("/totals"))
        .isEqualTo(
            JSON.readTree(
                """
        [{"state": "OPEN", "issues": 2, "points": 6}, {"state": "CLOSED", "issues": 1, "points": 3}]"""));
    TaskQueue notices =
        TaskQueue.of(application.getBean(Store.class).inNamespace(ann.tenant), "notices");
    await()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2))
        .until(() -> notices.size() == 0);
    eventually("/inbox", "Closed: Crash");
  }

  @Test
  void theFeedFollowsEachIssueToItsLastState() {
    ann.call("POST", ann.create("Crash", 3) + "/close", null);
    ann.call("DELETE", ann.create("Typo", 1), null);
    eventually("/activity", "Crash is CLOSED", "Deleted");
  }

  @Test
  void itIsHealthy() {
    // The probe gives the store two seconds, which an emulator on a busy machine can miss.
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () -> assertThat(ann.get("/actuator/health").get("status").asString()).isEqualTo("UP"));
  }
}
