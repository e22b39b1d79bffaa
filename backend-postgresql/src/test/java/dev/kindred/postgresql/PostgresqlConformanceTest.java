package dev.kindred.postgresql;

import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import org.junit.jupiter.api.extension.RegisterExtension;

class PostgresqlConformanceTest extends Conformance {
  @RegisterExtension static final TestServer SERVER = TestServers.postgresql();

  @Override
  protected Storage newStorage() {
    return new ServerStorage(SERVER);
  }

  @Override
  protected boolean runsHeavyRules() {
    return true;
  }
}
