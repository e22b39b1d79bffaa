package dev.kindred.cache;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.Backend;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Leases;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Where a cache lives, and which kinds it holds, in every namespace. Immutable. */
public final class CacheOptions {
  private static final Duration MAX = Duration.ofDays(365);

  private @Nullable URI redis;
  private final Set<String> kinds;
  private Predicate<String> cached;
  private @Nullable SSLContext tls;
  private @Nullable Supplier<String> password;
  private Duration staleness = MAX;
  private Duration lifetime = Duration.ofMinutes(10);
  private long localBytes = 64L << 20;
  private Duration timeout = Duration.ofMillis(100);
  private Duration lease = Duration.ofSeconds(2);
  private Duration permit = Duration.ofSeconds(20);
  private LongSupplier ticker = System::nanoTime;

  private CacheOptions(Set<String> kinds) {
    this.kinds = kinds;
    this.cached = kinds::contains;
  }

  /**
   * A cache that all processes share. A get never misses a write that was acknowledged before it.
   * From then on, only a process with a Redis cache may write these kinds. That process need not
   * name them: any Redis cache invalidates the writes of all kinds.
   *
   * @param url {@code redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]}, or {@code rediss://} for
   *     TLS
   */
  public static CacheOptions redis(String url, String... kinds) {
    return new CacheOptions(named(kinds)).with(copy -> copy.redis = parse(url));
  }

  /** A cache on the heap, for kinds that nothing writes except through this very cache. */
  public static CacheOptions singleProcess(String... kinds) {
    return new CacheOptions(named(kinds));
  }

  /**
   * A cache on the heap whose gets may miss what other processes wrote within the given time. Its
   * own writes are seen at once.
   */
  public static CacheOptions tolerating(Duration staleness, String... kinds) {
    return singleProcess(kinds).with(copy -> copy.staleness = checked("staleness", staleness));
  }

  /** How long an entry is kept after it was loaded; 10 minutes by default. */
  public CacheOptions lifetime(Duration lifetime) {
    return with(copy -> copy.lifetime = checked("lifetime", lifetime));
  }

  /** About how much of the heap a local cache may fill; 64 MiB by default. */
  public CacheOptions localBytes(long bytes) {
    if (redis != null) {
      throw new InvalidInputException("localBytes is for a cache on the heap, not on Redis");
    } else if (bytes <= 0) {
      throw new InvalidInputException("localBytes must be positive, not " + bytes);
    }
    return with(copy -> copy.localBytes = bytes);
  }

  /** How long to wait for a connection to Redis, and for its reply; 100 ms by default. */
  public CacheOptions timeout(Duration timeout) {
    requireRedis("timeout");
    if (checked("timeout", timeout).compareTo(Duration.ofMinutes(1)) > 0) {
      throw new InvalidInputException("The cache's timeout must be at most a minute");
    }
    return with(copy -> copy.timeout = timeout);
  }

  /**
   * The times that carry a cache through an outage of Redis. The first process to use a store
   * records them there, and they hold for all others.
   *
   * @param lease how long a reader trusts the cache without asking the store, and so how long
   *     writes pause when an outage begins; 2 seconds by default
   * @param permit the longest that a commit may take, and about how long the cache stays off after
   *     an outage; at least four leases, and 20 seconds by default. Each commit gets at least half.
   */
  public CacheOptions leases(Duration lease, Duration permit) {
    requireRedis("leases");
    if (checked("permit", permit).compareTo(checked("lease", lease).multipliedBy(4)) < 0) {
      throw new InvalidInputException("The cache's permit must be at least four times its lease");
    }
    return with(
        copy -> {
          copy.lease = lease;
          copy.permit = permit;
        });
  }

  /** The TLS set-up of a {@code rediss://} URL, for a private authority or a client certificate. */
  public CacheOptions tls(SSLContext context) {
    if (redis == null || !redis.getScheme().equals("rediss")) {
      throw new InvalidInputException("tls is for a cache on a rediss:// URL");
    }
    return with(copy -> copy.tls = context);
  }

  /**
   * A password that changes, such as an IAM token. It is asked for whenever a connection opens, and
   * goes with the URL's user, as in {@code rediss://USER:@HOST}.
   */
  public CacheOptions password(Supplier<String> password) {
    requireRedis("password");
    return with(copy -> copy.password = password);
  }

  CacheOptions kindsMatching(Predicate<String> kinds) {
    return with(copy -> copy.cached = kinds);
  }

  CacheOptions ticker(LongSupplier nanoTime) {
    return with(copy -> copy.ticker = nanoTime);
  }

  boolean caches(String kind) {
    return cached.test(kind);
  }

  Set<String> kinds() {
    return kinds;
  }

  boolean isShared() {
    return redis != null;
  }

  /** A client of the Redis server, unless that answers that it cannot hold the cache. */
  Redis connect() {
    Redis server = new Redis(Objects.requireNonNull(redis), timeout, tls, password);
    server.check();
    return server;
  }

  Tier open(Backend store, String storeUrl) {
    if (redis == null) {
      return new LocalTier(
          this::caches,
          lifetime.compareTo(staleness) < 0 ? lifetime : staleness,
          localBytes,
          ticker,
          start -> !Leases.jumpedSince(start));
    }
    Redis server = connect();
    String url =
        "cache:?store="
            + URLEncoder.encode(storeUrl, StandardCharsets.UTF_8)
            + "&redis="
            + URLEncoder.encode(redis.toString(), StandardCharsets.UTF_8);
    return new RedisTier(
        server,
        new Control(store, server::identify, lease, permit),
        new KindFeatures(store, StoreUrl.withoutSecrets(url)),
        lifetime,
        timeout);
  }

  private CacheOptions with(Consumer<CacheOptions> change) {
    CacheOptions copy = new CacheOptions(kinds);
    copy.cached = cached;
    copy.redis = redis;
    copy.tls = tls;
    copy.password = password;
    copy.staleness = staleness;
    copy.lifetime = lifetime;
    copy.localBytes = localBytes;
    copy.timeout = timeout;
    copy.lease = lease;
    copy.permit = permit;
    copy.ticker = ticker;
    change.accept(copy);
    return copy;
  }

  private void requireRedis(String option) {
    if (redis == null) {
      throw new InvalidInputException(option + " is for a cache on Redis, not on the heap");
    }
  }

  static Set<String> named(String... kinds) {
    return Stream.of(kinds).map(kind -> Key.incomplete(kind).kind()).collect(Collectors.toSet());
  }

  private static Duration checked(String name, Duration time) {
    if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(MAX) > 0) {
      throw new InvalidInputException(
          "The cache's " + name + " must lie between a millisecond and a year, not " + time);
    }
    return time;
  }

  private static URI parse(String url) {
    try {
      URI uri = new URI(url);
      if (("redis".equals(uri.getScheme()) || "rediss".equals(uri.getScheme()))
          && uri.getHost() != null
          && uri.getPort() <= 65_535
          && (uri.getUserInfo() == null || uri.getUserInfo().contains(":"))
          && uri.getPath().matches("(/\\d{0,9})?")
          && uri.getQuery() == null
          && uri.getFragment() == null) {
        return uri.getPort() > 0
            ? uri
            : new URI(
                uri.getScheme()
                    + "://"
                    + (uri.getRawUserInfo() == null ? "" : uri.getRawUserInfo() + "@")
                    + uri.getHost()
                    + ":6379"
                    + uri.getPath());
      }
    } catch (URISyntaxException ignored) {
      // Its message repeats the URL, which may hold a password.
    }
    throw new InvalidInputException(
        "A Redis URL has the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS");
  }
}
