package dev.kindred.spanner;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Probe;
import java.util.List;

/** Opens {@code spanner://PROJECT/INSTANCE/DATABASE[?endpoint=HOST:PORT]}. */
public final class SpannerProvider implements BackendProvider, Probe.Source {
  @Override
  public String scheme() {
    return "spanner";
  }

  @Override
  public Backend open(StoreUrl url) {
    return SpannerBackend.open(url);
  }

  @Override
  public List<Probe> probes(StoreUrl url, Backend backend) {
    return ((SpannerBackend) backend).probes().all();
  }
}
