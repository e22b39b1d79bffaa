package dev.kindred.migration;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;

/** Opens {@code migrate:?source=URL&target=URL}, where both URLs are percent-encoded. */
public final class MigrationProvider implements BackendProvider {
  @Override
  public String scheme() {
    return "migrate";
  }

  @Override
  public Backend open(StoreUrl url) {
    url.allowOnly("source", "target").segments(0, 0, "migrate:?source=URL&target=URL");
    String source = url.parameter("source").orElseThrow(() -> url.malformed("source is missing"));
    String target = url.parameter("target").orElseThrow(() -> url.malformed("target is missing"));
    return new MigratingBackend(Stores.open(source, target), true);
  }
}
