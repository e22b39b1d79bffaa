/** Caches gets in Redis or in the process. */
module dev.kindred.cache {
  requires transitive dev.kindred;
  requires com.github.benmanes.caffeine;
  requires redis.clients.jedis;
  requires static com.google.guice;
  requires static org.jspecify;

  exports dev.kindred.cache;

  provides dev.kindred.spi.BackendProvider with
      dev.kindred.cache.CacheProvider;
}
