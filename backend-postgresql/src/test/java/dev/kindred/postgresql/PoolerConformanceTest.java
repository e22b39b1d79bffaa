package dev.kindred.postgresql;

import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The topics that a session's state could break, through PgBouncer in transaction mode. */
class PoolerConformanceTest extends Conformance {
  @RegisterExtension static final TestServer POOLER = TestServers.pgBouncer();

  @Override
  protected Storage newStorage() {
    return new ServerStorage(POOLER);
  }

  @Override
  protected boolean runs(String rule) {
    return rule.matches("(Backend|Transactions|Concurrency|Snapshots|Patches|Queries)\\..*");
  }
}
