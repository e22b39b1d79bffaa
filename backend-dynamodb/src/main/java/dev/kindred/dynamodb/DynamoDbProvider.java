package dev.kindred.dynamodb;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Sandbox;
import java.util.List;

/** Opens {@code dynamodb://TABLE?region=R} URLs. For the service loader only. */
public final class DynamoDbProvider implements BackendProvider, Probe.Source {
  @Override
  public String scheme() {
    return "dynamodb";
  }

  @Override
  public Backend open(StoreUrl url) {
    return DynamoDbBackend.open(url);
  }

  @Override
  public List<Probe> probes(StoreUrl url, Backend backend) {
    return ((DynamoDbBackend) backend).probes().all();
  }

  @Override
  public boolean hasFixedThroughput(Sandbox sandbox) {
    return ((DynamoDbBackend) sandbox.backend()).probes().isProvisioned(sandbox);
  }

  @Override
  public void forget(Sandbox sandbox) {
    ((DynamoDbBackend) sandbox.backend()).probes().forget(sandbox);
  }
}
