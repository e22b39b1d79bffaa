package dev.kindred.cache;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;

/**
 * Opens {@code cache:?store=URL&redis=URL[&kinds=A,B]}, where both URLs are percent-encoded. With
 * it, a tool that takes a store URL can write without leaving stale entries behind.
 */
public final class CacheProvider implements BackendProvider {
  @Override
  public String scheme() {
    return "cache";
  }

  @Override
  public Backend open(StoreUrl url) {
    url.allowOnly("store", "redis", "kinds")
        .segments(0, 0, "cache:?store=URL&redis=URL[&kinds=A,B]");
    String store = url.parameter("store").orElseThrow(() -> url.malformed("store is missing"));
    CacheOptions options =
        CacheOptions.redis(
            url.parameter("redis").orElseThrow(() -> url.malformed("redis is missing")),
            url.parameter("kinds").map(kinds -> kinds.split(",", -1)).orElse(new String[0]));
    return new CachingBackend(Backend.open(store), options, store);
  }
}
