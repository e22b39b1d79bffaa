package dev.kindred.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.Cursor;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.Hold;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each call sends, and what it makes of each answer. */
class RequestsTest extends OnServer {
  private final FaultProxy proxy = storage.proxy();
  private final Store store = open(storage.url(proxy.hostAndPort()));

  /** The pool pings a connection that was idle, which depends on the machine's speed. */
  private List<String> sent(Runnable call) {
    proxy.clearLog();
    call.run();
    return proxy.operations().stream().filter(name -> !name.equals("ping")).toList();
  }

  @Test
  void aGetAPutAPageAndACommitEachTakeOneRoundTrip() {
    List<Entity> orders = LongStream.rangeClosed(1, 500).mapToObj(id -> order(id, id)).toList();
    assertThat(sent(() -> store.putAll(orders))).containsExactly("apply");
    Cursor next = store.page(OPEN, 20).next().orElseThrow();

    assertThat(sent(() -> store.get(key(1)))).containsExactly("lookup");
    assertThat(sent(() -> store.getAll(List.of(key(1), key(2))))).containsExactly("lookup");
    assertThat(sent(() -> store.put(order(1, 9)))).containsExactly("apply");
    assertThat(sent(() -> store.insert(order(501, 9)))).containsExactly("apply");
    assertThat(sent(() -> store.delete(key(501)))).containsExactly("apply");
    assertThat(sent(() -> store.page(OPEN, 20))).containsExactly("scan_index");
    assertThat(sent(() -> store.page(OPEN, 20, next))).containsExactly("scan_index");
    assertThat(sent(() -> store.page(Query.of("Order"), 20))).containsExactly("scan_keys");
    assertThat(sent(() -> store.count(OPEN))).containsExactly("count_range");
    assertThat(
            sent(
                () ->
                    store.transact(
                        tx -> {
                          tx.getAll(List.of(key(1), key(2), key(999)));
                          tx.putAll(List.of(order(1, 0), order(3, 0)));
                        })))
        .containsExactly("lookup", "apply");
  }

  @Test
  void aPatchTakesOneRoundTripUnlessTheServerCannotBeExact() {
    store.put(order(1, 1).toBuilder().setUnindexed("note", "a").set("weight", 1.5).build());
    Patch plain = Patch.of(key(1)).add("views", 2).set("note", "b").onlyIf("status", "open");
    assertThat(sent(() -> store.patch(plain))).containsExactly("patch");
    assertThat(sent(() -> store.patch(plain.onlyIf("views", 7)))).containsExactly("patch");
    assertThat(sent(() -> store.patch(Patch.of(key(1)).add("weight", 1))))
        .containsExactly("patch", "lookup", "apply");
    assertThat(sent(() -> store.patch(Patch.of(key(1)).set("nul", "\0"))))
        .containsExactly("lookup", "apply");
    assertThat(sent(() -> store.patch(plain))).containsExactly("patch", "lookup", "apply");
    assertThat(store.list(OPEN))
        .containsExactly(
            order(1, 1).toBuilder()
                .set("note", "b")
                .set("weight", 2.5)
                .set("views", 4)
                .set("nul", "\0")
                .build());
  }

  @Test
  void aSnapshotsReadsTakeOneRoundTripEachAndSayWhenItIsGone() {
    store.put(order(1, 1));
    try (Store snapshot = store.admin().toolkit().snapshot().orElseThrow()) {
      store.put(order(1, 2));
      assertThat(snapshot.list(OPEN)).containsExactly(order(1, 1));
      assertThat(sent(() -> snapshot.get(key(1)))).containsExactly("lookup");

      storage.sql(
          "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity"
              + " WHERE state = 'idle in transaction'");
      assertThatThrownBy(() -> snapshot.get(key(1)))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("snapshot has ended");
    }
    store.put(order(1, 3));
    assertThat(store.list(OPEN)).containsExactly(order(1, 3));
  }

  @ParameterizedTest
  @CsvSource({
    "40001, NOT_APPLIED", "40P01, NOT_APPLIED", "55P03, NOT_APPLIED", "57014, NOT_APPLIED",
    "25006, NOT_APPLIED", "42501, REFUSED", "23514, REFUSED", "40003, UNKNOWN",
    "57P01, UNKNOWN", "08P01, UNKNOWN", "53100, UNKNOWN", "XX000, UNKNOWN"
  })
  void anErrorThatCanFollowACommitLeavesItUnknown(String state, Outcome.Status status) {
    proxy.on("apply").once(Fault.error(state, "Injected"));
    try (Backend backend = Backend.open(storage.url(proxy.hostAndPort()))) {
      Outcome outcome = backend.commit(List.of(Mutation.delete(key(1))), Catalog.EMPTY, call());
      assertThat(outcome.status()).isEqualTo(status);
    }
  }

  @Test
  void aPatchWhoseReplyIsLostIsNotSentAgain() {
    store.put(order(1, 1));
    proxy.on("patch").once(Fault.dropReply());
    assertThatThrownBy(() -> store.patch(Patch.of(key(1)).add("views", 1)))
        .isInstanceOf(CommitUnknownException.class);
    assertThat(store.get(key(1)).orElseThrow().getLong("views")).isEqualTo(1);
  }

  @Test
  void aWriteThatGetsNoAnswerEndsAtItsDeadlineAndItsConnectionIsReplaced() {
    proxy.on("apply").once(Hold.request());
    assertThatThrownBy(() -> store.withTimeout(Duration.ofMillis(300)).put(order(1, 1)))
        .isInstanceOfAny(CommitUnknownException.class, DeadlineExceededException.class);
    proxy.clearFaults();
    assertThat(sent(() -> store.put(order(2, 2)))).containsOnlyOnce("apply");
    assertThat(store.list(OPEN)).containsExactly(order(2, 2));
  }

  @Test
  void aWriteThatTheNetworkStopsTakingEndsAtItsDeadline() throws Exception {
    Entity large = Entity.builder(key(1)).setUnindexed("text", "\1".repeat(900_000)).build();
    List<Mutation> puts =
        LongStream.rangeClosed(1, 4)
            .<Mutation>mapToObj(id -> Catalog.EMPTY.put(large.withKey(key(id))))
            .toList();
    InetAddress loopback = InetAddress.getLoopbackAddress();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (ServerSocket port = new ServerSocket(0, 1, loopback);
        Backend backend = Backend.open(storage.url("127.0.0.1:" + port.getLocalPort()))) {
      Future<Lookup> connected =
          threads.submit(() -> backend.lookup(List.of(key(1)), Consistency.STRONG, call()));
      try (Socket client = port.accept();
          Socket server = new Socket(loopback, SERVER.port())) {
        var unusedReplies =
            threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));
        var unusedRequests =
            threads.submit(
                () -> {
                  // It stops reading after the first packets, so the sender's buffer fills.
                  byte[] buffer = new byte[4_096];
                  for (int i = 0; i < 50; i++) {
                    server.getOutputStream().write(buffer, 0, client.getInputStream().read(buffer));
                  }
                  return true;
                });
        connected.get();
        assertThat(backend.write(puts, Catalog.EMPTY, Call.within(Duration.ofSeconds(2))))
            .extracting(Outcome::status)
            .isSubsetOf(Outcome.Status.UNKNOWN, Outcome.Status.NOT_APPLIED);
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(store.list(Query.of("Order"))).isEmpty();
  }
}
