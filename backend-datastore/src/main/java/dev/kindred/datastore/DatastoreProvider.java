package dev.kindred.datastore;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Sandbox;
import java.util.List;

/** Opens {@code datastore://PROJECT[/DATABASE][?endpoint=HOST:PORT]}. */
public final class DatastoreProvider implements BackendProvider, Probe.Source {
  @Override
  public String scheme() {
    return "datastore";
  }

  @Override
  public Backend open(StoreUrl url) {
    List<String> segments =
        url.allowOnly("endpoint").segments(1, 2, "datastore://PROJECT[/DATABASE]");
    DatastoreBackend.Builder builder = DatastoreBackend.builder(segments.get(0));
    if (segments.size() == 2) {
      builder.database(segments.get(1));
    }
    url.endpoint().ifPresent(builder::emulator);
    return builder.open();
  }

  @Override
  public List<Probe> probes(StoreUrl url, Backend backend) {
    return ((DatastoreBackend) backend).probes().all();
  }

  @Override
  public void forget(Sandbox sandbox) {
    ((DatastoreBackend) sandbox.backend()).probes().forget(sandbox);
  }
}
