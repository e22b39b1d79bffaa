package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.Spanner;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The suite again, on a server that enforces Spanner's limits and aborts transactions at random.
 */
class StrictConformanceTest extends Conformance {
  @RegisterExtension static final TestServer SERVER = TestServers.spanner().strict();

  @Test
  void theServerRefusesTooManyMutations() {
    try (EmulatorStorage storage = new EmulatorStorage(SERVER);
        Store store = Store.open(storage.open(), Schema.of());
        Spanner client = storage.client()) {
      store.applySchema();

      List<Mutation> deletes =
          IntStream.rangeClosed(0, 80_000)
              .mapToObj(n -> Mutation.delete("Entities", Key.of("K")))
              .toList();
      assertThatThrownBy(() -> client.getDatabaseClient(storage.database).writeAtLeastOnce(deletes))
          .hasMessageContaining("too many mutations");
    }
  }

  @Override
  protected Storage newStorage() {
    return new EmulatorStorage(SERVER);
  }
}
