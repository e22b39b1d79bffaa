package dev.kindred.spanner;

import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The suite again, on a server that enforces Spanner's limits and aborts transactions at random.
 */
class StrictConformanceTest extends Conformance {
  @RegisterExtension static final TestServer SERVER = TestServers.spanner().strict();

  @Override
  protected Storage newStorage() {
    return new EmulatorStorage(SERVER);
  }
}
