package dev.kindred.datastore;

import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.spi.Backend;
import dev.kindred.testing.TestServer;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The suite on the strict server. Backends that get no faults connect over TLS. */
class DatastoreEmulatorConformanceTest extends Conformance {
  @RegisterExtension static final TestServer SERVER = Emulators.DATASTORE.strict();

  @Override
  protected Storage newStorage() {
    return new EmulatorStorage(SERVER) {
      @Override
      public Backend open() {
        return OverTls.open(project, SERVER);
      }
    };
  }
}
