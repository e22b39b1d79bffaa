package dev.kindred.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Version;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits that meet in the server. A session of the test's own stops them half way. */
class LockingTest extends OnServer {
  private final Backend backend = storage.open();
  private final Store store = open(backend, Schema.of());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  private Future<Outcome> commit(List<Mutation> mutations) {
    return threads.submit(() -> backend.commit(mutations, Catalog.EMPTY, call()));
  }

  private static Mutation put(long id) {
    return Catalog.EMPTY.put(order(id, 1));
  }

  /** A session that holds the lock of order 900 until it is closed. */
  private Connection blocker() throws SQLException {
    store.put(order(900, 0));
    Connection session = storage.connect();
    try (Statement sql = session.createStatement()) {
      sql.execute("BEGIN; SELECT FROM entities WHERE body ->> '__key__' = 'Order:900' FOR UPDATE");
    }
    return session;
  }

  /** With the padding, a commit is too large for advisory locks, and only its rows protect it. */
  @ParameterizedTest
  @ValueSource(ints = {0, 50})
  void twoCommitsCannotEachWriteTheKeyThatTheOtherSawAbsent(int padding) throws Exception {
    List<Mutation> first =
        new ArrayList<>(List.of(Mutation.check(key(1), Version.ABSENT), put(900), put(901)));
    LongStream.range(100, 100 + padding).forEach(id -> first.add(put(id)));
    Future<Outcome> earlier;
    Future<Outcome> later;
    try (Connection unused = blocker()) {
      earlier = commit(first);
      awaitBlocked(1);
      later = commit(List.of(put(1), Mutation.check(key(901), Version.ABSENT)));
      awaitBlocked(2);
    }
    assertThat(earlier.get()).isEqualTo(Outcome.applied());
    assertThat(later.get()).isEqualTo(Outcome.conflict());
    assertThat(store.get(key(1))).isEmpty();
  }

  @Test
  void aCheckDoesNotOvertakeAWriterThatWaits() throws Exception {
    store.put(order(1, 0));
    Mutation check = Mutation.check(key(1), store.getVersioned(key(1)).orElseThrow().version());
    List<Future<Outcome>> commits = new ArrayList<>();
    try (Connection unused = blocker()) {
      for (List<Mutation> next :
          List.of(List.of(check, put(900)), List.of(put(1)), List.of(check, put(2)))) {
        commits.add(commit(next));
        awaitBlocked(commits.size());
      }
    }
    assertThat(commits)
        .extracting(Future::get)
        .containsExactly(Outcome.applied(), Outcome.applied(), Outcome.conflict());
  }

  @Test
  void aWriteThatWaitsPastItsDeadlineNeverLands() throws Exception {
    try (Connection unused = blocker()) {
      Call hasty = Call.within(Duration.ofMillis(200));
      assertThat(backend.commit(List.of(put(1), put(900)), Catalog.EMPTY, hasty).status())
          .isIn(Outcome.Status.NOT_APPLIED, Outcome.Status.UNKNOWN);
      awaitBlocked(0);
    }
    assertThat(store.list(Query.of("Order"))).containsExactly(order(900, 0));
  }

  @Test
  void batchesInOppositeOrdersDoNotDeadlock() throws Exception {
    List<Mutation> rising = LongStream.rangeClosed(1, 300).mapToObj(LockingTest::put).toList();
    List<Mutation> falling = new ArrayList<>(rising);
    Collections.reverse(falling);
    List<Callable<List<Outcome>>> writes =
        Stream.of(rising, falling, rising, falling, rising, falling)
            .<Callable<List<Outcome>>>map(
                batch -> () -> backend.write(batch, Catalog.EMPTY, call()))
            .toList();
    for (Future<List<Outcome>> write : threads.invokeAll(writes)) {
      assertThat(write.get()).containsOnly(Outcome.applied());
    }
  }
}
