package dev.kindred.dynamodb;

import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import org.junit.jupiter.api.extension.RegisterExtension;

class DynamoDbConformanceTest extends Conformance {
  @RegisterExtension static final TestServer DYNALITE = TestServers.dynalite().strict();

  @Override
  protected Storage newStorage() {
    return new TableStorage(DYNALITE);
  }
}
