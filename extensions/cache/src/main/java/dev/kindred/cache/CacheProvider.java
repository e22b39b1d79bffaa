package dev.kindred.cache;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Probe;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Opens {@code cache:?store=URL&redis=URL[&kinds=A,B]}, where both URLs are percent-encoded. With
 * it, a tool that takes a store URL can write without leaving stale entries behind.
 */
public final class CacheProvider implements BackendProvider, Probe.Source {
  private static final int CONNECTIONS = 5;
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  @Override
  public String scheme() {
    return "cache";
  }

  @Override
  public Backend open(StoreUrl url) {
    CacheOptions options = options(url);
    String store = url.parameter("store").orElseThrow(() -> url.malformed("store is missing"));
    return new CachingBackend(Backend.open(store), options, store);
  }

  private static CacheOptions options(StoreUrl url) {
    url.allowOnly("store", "redis", "kinds")
        .segments(0, 0, "cache:?store=URL&redis=URL[&kinds=A,B]");
    return CacheOptions.redis(
        url.parameter("redis").orElseThrow(() -> url.malformed("redis is missing")),
        url.parameter("kinds").map(kinds -> kinds.split(",", -1)).orElse(new String[0]));
  }

  @Override
  public List<Probe> probes(StoreUrl url, Backend backend) {
    CacheOptions options = options(url).timeout(PATIENCE);
    return List.of(
        Probe.of(
            "redis",
            "Redis runs the cache's script, INFO included, and keeps one identity",
            "The cache would serve nothing. Use a single primary that allows scripts.",
            box -> probe(options)));
  }

  /** Each connection may reach another server behind a proxy. */
  private static Probe.Finding probe(CacheOptions options) {
    Set<String> identities = new HashSet<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      Redis redis = options.connect();
      try {
        identities.add(redis.identify());
      } catch (Redis.Failure e) {
        return Probe.Finding.failed("Redis gave: " + e.getMessage());
      } finally {
        redis.close();
      }
    }
    return Probe.Finding.heldIf(identities.size() == 1, "Its run_id or replication id changed.");
  }
}
