package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Clients report a library of the wrong version like an outage. It must not be waited out. */
class LinkageErrorTest {
  private static final Entity ORDER = Entity.builder(Key.of("Order", 1)).set("total", 5).build();

  private final LinkageError missing = new NoSuchMethodError("ImmutableMap.buildOrThrow()");
  private final RuntimeException reported = new IllegalStateException("UNKNOWN", missing);
  private final AtomicInteger attempts = new AtomicInteger();
  private final InMemoryBackend memory = new InMemoryBackend();

  @Test
  void aReadFailsAtOnce() {
    Backend broken =
        new ForwardingBackend(memory) {
          @Override
          public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
            attempts.incrementAndGet();
            throw new UnavailableException("No answer", reported);
          }
        };
    try (Store store = Store.open(broken, Schema.of())) {
      failsAtOnce(() -> store.get(ORDER.key()));
      failsAtOnce(store::applySchema);
      failsAtOnce(() -> store.transact(tx -> tx.get(ORDER.key())));
    }
  }

  @Test
  void aWriteThatWasNotSentFailsAtOnce() {
    try (Store store = answering(Outcome.notApplied(reported))) {
      failsAtOnce(() -> store.transact(tx -> tx.put(ORDER)));
    }
  }

  @Test
  void aWriteThatMayHaveLandedStaysUnknown() {
    try (Store store = answering(Outcome.unknown(reported))) {
      Version version = store.getVersioned(ORDER.key()).orElseThrow().version();
      assertThatThrownBy(() -> store.deleteIfUnchanged(ORDER.key(), version))
          .isInstanceOf(CommitUnknownException.class)
          .hasRootCause(missing);
      assertThat(attempts).hasValue(1);
    }
  }

  private Store answering(Outcome outcome) {
    AtomicBoolean broken = new AtomicBoolean();
    Backend backend =
        new ForwardingBackend(memory) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            if (!broken.get()) {
              return super.commit(mutations, catalog, call);
            }
            attempts.incrementAndGet();
            return outcome;
          }
        };
    Store store = Store.open(backend, Schema.of());
    store.put(ORDER);
    broken.set(true);
    return store;
  }

  private void failsAtOnce(Runnable call) {
    attempts.set(0);
    assertThatThrownBy(call::run)
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContainingAll("buildOrThrow", "kindred-bom")
        .hasCause(missing);
    assertThat(attempts).hasValue(1);
  }
}
