package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Store;
import dev.kindred.spi.support.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What a transaction's body may not do. */
final class BodiesTopic extends Topic {
  private static final String KIND = "Bodied";

  @Rule
  void aWriteThroughTheStoreOrANestedTransactionIsRefused() {
    Entity entity = entity(key(KIND, 1));
    Store view = store().withTimeout(Duration.ofMinutes(1));
    for (Runnable write :
        List.<Runnable>of(
            () -> store().put(entity),
            () -> view.putAll(List.of(entity)),
            () -> view.delete(entity.key()),
            () -> view.patch(Patch.of(entity.key()).add("n", 1)),
            () -> view.transact(inner -> inner.put(entity)),
            () -> Futures.join(view.async().put(entity)))) {
      assertRefused(KIND, InvalidInputException.class, () -> store().transact(tx -> write.run()))
          .hasMessageContaining("outsideTransactions()");
    }
    store().put(entity);
    assertThat(store().<Long>transactAndGet(tx -> view.count(query(KIND))))
        .as("reads are allowed")
        .isEqualTo(1);
  }

  @Rule
  void aWriteThatIsAskedForExplicitlyStaysWhenTheBodyFails() {
    assertThatThrownBy(
            () ->
                store()
                    .transact(
                        tx -> {
                          tx.put(entity(key(KIND, 1)));
                          store()
                              .outsideTransactions()
                              .transact(inner -> inner.put(entity(key(KIND, 2))));
                          store().put(entity(key(KIND, 3)));
                        }))
        .isInstanceOf(InvalidInputException.class);
    assertThat(ids(query(KIND))).containsExactly(2L);
  }

  @Rule
  void aBodyThatLoopsOnAMixOfStatesEndsAtItsDeadline() {
    Key first = key(KIND, 1);
    given(entity(first, "next", first));
    Store hasty = store().withTimeout(Duration.ofMillis(200));
    assertTimeoutPreemptively(
        Duration.ofSeconds(30),
        () ->
            assertThatThrownBy(
                    () ->
                        hasty.transact(
                            tx -> {
                              for (Key at = first; at != null; ) {
                                at = (Key) tx.get(at).orElseThrow().get("next");
                              }
                            }))
                .isInstanceOf(DeadlineExceededException.class));
  }

  @Rule
  void aTransactionThatAnotherThreadUsedIsRefusedEvenIfTheBodyGoesOn() {
    assertRefused(
            KIND,
            InvalidInputException.class,
            () ->
                store()
                    .transact(
                        tx -> {
                          tx.put(entity(key(KIND, 1)));
                          CompletableFuture.runAsync(
                                  () -> tx.put(entity(key(KIND, 2))),
                                  task -> new Thread(task).start())
                              .exceptionally(failure -> null)
                              .join();
                        }))
        .hasMessageContaining("thread");
  }
}
