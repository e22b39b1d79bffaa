package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.Usage;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Under which key a receipt of the whole store lies, in a new store and in one of the release. */
class ReceiptKeysTest {
  private static final Query RECEIPTS =
      Query.of(SystemKeys.RECEIPT).inNamespace(SystemKeys.NAMESPACE);

  @AutoClose private final Store fresh = Store.open(new InMemoryBackend(), Schema.of());
  @AutoClose private final Store released = ofTheFirstRelease();

  private static Store ofTheFirstRelease() {
    Backend backend = new InMemoryBackend();
    Entity catalog =
        Catalog.EMPTY
            .withEra(Catalog.Era.RELEASED)
            .withTimes(Duration.ofSeconds(10), Duration.ofSeconds(30))
            .next()
            .toEntity()
            .toBuilder()
            .remove("wasReleased")
            .build();
    new SystemRecords(backend)
        .update(SystemKeys.CATALOG, none -> catalog, Call.within(Duration.ofMinutes(1)));
    return Store.open(backend, Schema.of());
  }

  private static String once(Store store, String id, String result) {
    return store.transactAndGet(TransactionOptions.defaults().idempotencyKey(id), tx -> result);
  }

  @Test
  void idsThatRiseAreScatteredInANewStore() {
    List<String> ids = IntStream.range(10, 30).mapToObj(n -> "request-" + n).toList();
    ids.forEach(id -> once(fresh, id, id));

    assertThat(fresh.system().list(RECEIPTS))
        .map(receipt -> receipt.getString("result"))
        .containsExactlyInAnyOrderElementsOf(ids)
        .isNotEqualTo(ids);
    assertThat(once(fresh, ids.get(0), "again")).isEqualTo(ids.get(0));
  }

  @Test
  void aStoreOfTheFirstReleaseKeepsThePlainTextThroughAnUpgrade() {
    once(released, "a", "before");
    released.admin().upgrade();
    once(released, "b", "after");

    assertThat(released.system().list(RECEIPTS))
        .map(Entity::key)
        .containsExactly(SystemKeys.receipt("a"), SystemKeys.receipt("b"));
  }

  @Test
  void receiptsThatWereCopiedInEitherDirectionStillHold() {
    once(released, "old", "first");
    once(fresh, "new", "first");
    fresh.system().putAll(released.system().list(RECEIPTS));
    released.system().putAll(fresh.system().list(RECEIPTS));

    assertThat(once(fresh, "old", "second")).isEqualTo("first");
    assertThat(once(released, "new", "second")).isEqualTo("first");
  }

  @Test
  void noIdNamesTheHashOfAnother() {
    once(fresh, "a", "a's");
    String name = fresh.system().list(RECEIPTS).get(0).key().name();

    assertThatThrownBy(() -> once(fresh, name, "another's"))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aRandomUuidIsReadOnceAndAnotherIdTwice() {
    once(fresh, "warm", "");
    Usage random = new Usage();
    Usage rising = new Usage();
    once(fresh.metered(random), "6f1c1e0a-9d3b-4c55-8a7e-0b1d2c3e4f50", "");
    once(fresh.metered(rising), "0190a1b2-c3d4-7c55-8a7e-0b1d2c3e4f50", "");

    assertThat(rising.reads()).isEqualTo(random.reads() + 1);
    assertThat(rising.requests()).isEqualTo(random.requests());
  }
}
