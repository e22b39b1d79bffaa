package dev.kindred.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.util.JedisURIHelper;

/** Runs the steps of {@code entry.lua}, each in one round trip and under a short timeout. */
final class Redis {
  /** Entries in another format get another prefix. */
  private static final String PREFIX = "kindred:1:";

  private static final int CONNECTIONS = 64;
  private static final byte[] SCRIPT = script();
  private static final long CLEAR_NANOS = Duration.ofSeconds(1).toNanos();

  /** The errors that come from how the server is set up, and that no wait will mend. */
  private static final Pattern LASTING =
      Pattern.compile(
          "(?i)NOPERM|NOAUTH|WRONGPASS|cluster|^MOVED|without any input keys|unknown (redis )?command|executing the script can't");

  /** A step that may not have run. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The server that answered, if the step failed because it is not the one expected. */
    final @Nullable String otherServer;

    private Failure(JedisException cause) {
      super(cause.getMessage(), cause);
      this.otherServer = null;
    }

    private Failure(String otherServer) {
      super("Redis has restarted or failed over, or other processes use another server");
      this.otherServer = otherServer;
    }
  }

  private final RedisClient client;
  private volatile byte @Nullable [] digest;
  private volatile long clearedAt = System.nanoTime() - CLEAR_NANOS;

  Redis(URI uri, Duration timeout, @Nullable SSLContext tls, @Nullable Supplier<String> password) {
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder(uri).resp2().timeoutMillis((int) timeout.toMillis());
    if (tls != null) {
      config.sslSocketFactory(tls.getSocketFactory());
    }
    if (password != null) {
      config.credentialsProvider(
          () -> new DefaultRedisCredentials(JedisURIHelper.getUser(uri), password.get()));
    }
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(CONNECTIONS);
    pool.setMaxIdle(CONNECTIONS);
    pool.setMaxWait(timeout);
    pool.setJmxEnabled(false);
    client =
        RedisClient.builder()
            .hostAndPort(JedisURIHelper.getHostAndPort(uri))
            .clientConfig(config.build())
            .poolConfig(pool)
            .build();
  }

  /** Closes the client and throws if the server answers that it will never run the script. */
  void check() {
    try {
      List<byte[]> key = List.of(bytes(PREFIX + "check"));
      eval(key, List.of(bytes(identify()), bytes("check")));
    } catch (Failure e) {
      if (e.getCause() instanceof JedisDataException
          && LASTING.matcher(String.valueOf(e.getMessage())).find()) {
        close();
        throw new InvalidInputException(
            "Redis cannot hold the cache: "
                + e.getMessage()
                + ". It takes one primary, neither a cluster nor serverless, and a user who may run scripts, INFO (which is in @dangerous), TIME, PEXPIRE, PTTL and the hash commands on the keys kindred:*.");
      }
    }
  }

  /**
   * The server's identity. It changes with a restart or a failover, which can bring back old
   * entries.
   */
  String identify() {
    return new String((byte[]) eval(List.of(), List.of(bytes(""))), UTF_8);
  }

  /** Runs a step on the server that the state names. An argument is bytes, or is sent as text. */
  List<?> run(String step, ControlRecord state, List<Key> keys, List<?> arguments) {
    List<byte[]> all = new ArrayList<>(List.of(bytes(state.server()), bytes(step)));
    arguments.forEach(argument -> all.add(bytes(argument)));
    Object reply =
        eval(keys.stream().map(key -> bytes(PREFIX + state.store() + ":" + key)).toList(), all);
    if (reply instanceof byte[] server) {
      throw new Failure(new String(server, UTF_8));
    }
    return (List<?>) reply;
  }

  private Object eval(List<byte[]> keys, List<byte[]> arguments) {
    try {
      byte[] known = digest;
      if (known == null) {
        known = bytes(client.scriptLoad(new String(SCRIPT, UTF_8)));
        digest = known;
      }
      try {
        return client.evalsha(known, keys, arguments);
      } catch (JedisNoScriptException e) {
        return client.eval(SCRIPT, keys, arguments);
      }
    } catch (JedisException e) {
      boolean slow = e.getCause() instanceof SocketTimeoutException;
      if (slow
          ? System.nanoTime() - clearedAt >= CLEAR_NANOS
          : e instanceof JedisConnectionException
              || String.valueOf(e.getMessage()).startsWith("READONLY")) {
        // The idle connections lead to the same place, and each would fail once. But a server that
        // is only slow must not get new handshakes after every timeout.
        clearedAt = System.nanoTime();
        client.getPool().clear();
      }
      throw new Failure(e);
    }
  }

  void close() {
    client.close();
  }

  private static byte[] bytes(Object argument) {
    return argument instanceof byte[] bytes ? bytes : argument.toString().getBytes(UTF_8);
  }

  private static byte[] script() {
    try (InputStream in = requireNonNull(Redis.class.getResourceAsStream("entry.lua"))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
