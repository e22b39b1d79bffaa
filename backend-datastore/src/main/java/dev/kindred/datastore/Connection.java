package dev.kindred.datastore;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.ChannelPoolSettings;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.api.gax.rpc.TransportChannelProvider;
import com.google.cloud.datastore.DatastoreOptions;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.DatastoreSettings;
import dev.kindred.StoreException;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The client through which requests go. One of Kindred's own is replaced when it falls silent.
 * Thread-safe.
 */
final class Connection implements AutoCloseable {
  /** Google advises 10 to 50 calls at once on a channel. */
  private static final ChannelPoolSettings POOL =
      ChannelPoolSettings.builder()
          .setInitialChannelCount(4)
          .setMinChannelCount(4)
          .setMaxChannelCount(200)
          .setMinRpcsPerChannel(10)
          .setMaxRpcsPerChannel(50)
          .build();

  private static final Duration KEEP_ALIVE = Duration.ofSeconds(30);
  private static final Duration KEEP_ALIVE_TIMEOUT = Duration.ofSeconds(10);

  /** A server that is only slow is not to be sent a stream of new connections. */
  private static final long REPLACEMENT_GAP_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final Pattern GOOGLE = Pattern.compile(".+\\.googleapis\\.com:443");
  private static final System.Logger LOG = System.getLogger(Connection.class.getName());

  /** A client, and how to end it once the requests under way are over. */
  private record Link(DatastoreClient client, Runnable shutDown) {}

  private final Supplier<Link> connect;
  private final boolean service;
  private final Silence silence = new Silence();

  /**
   * Held for reading while a request starts, so that none starts on a client that was shut down.
   */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  private volatile Link link;
  private long replaceableFrom = System.nanoTime();
  private boolean closed;

  private Connection(Supplier<Link> connect, boolean service) {
    this.connect = connect;
    this.service = service;
    this.link = connect.get();
  }

  static Connection borrowed(DatastoreClient client) {
    Link link = new Link(client, () -> {});
    return new Connection(() -> link, reachesGoogle(client.getSettings()));
  }

  /** A channel that the application made itself could lead anywhere, whatever the settings say. */
  static boolean reachesGoogle(@Nullable DatastoreSettings settings) {
    if (settings == null
        || settings.getCredentialsProvider() instanceof NoCredentialsProvider
        || settings.getTransportChannelProvider() instanceof FixedTransportChannelProvider) {
      return false;
    }
    String endpoint = settings.getTransportChannelProvider().getEndpoint();
    return GOOGLE.matcher(endpoint != null ? endpoint : settings.getEndpoint()).matches();
  }

  /** The channel is made here because the client's own provider looks for cloud facilities. */
  static Connection plaintext(String hostAndPort) {
    return new Connection(
        () -> {
          ManagedChannel channel =
              ManagedChannelBuilder.forTarget("dns:///" + hostAndPort)
                  .usePlaintext()
                  .proxyDetector(address -> null)
                  .disableServiceConfigLookUp()
                  .maxInboundMessageSize(Integer.MAX_VALUE)
                  .build();
          DatastoreClient client = create(build(overChannel(hostAndPort, channel)));
          return new Link(
              client,
              () -> {
                client.shutdown();
                channel.shutdown();
              });
        },
        false);
  }

  static DatastoreSettings.Builder overChannel(String hostAndPort, ManagedChannel channel) {
    return DatastoreSettings.newBuilder()
        .setEndpoint(hostAndPort)
        .setCredentialsProvider(NoCredentialsProvider.create())
        .setTransportChannelProvider(
            FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel)));
  }

  /** The emulator that Google's own client would use, if any. */
  static @Nullable String emulatorFromEnvironment() {
    String variable = DatastoreOptions.LOCAL_HOST_ENV_VAR;
    return System.getProperty(variable, System.getenv(variable));
  }

  /** Over TLS, on channels made as the application's provider makes them, if it has one. */
  static Connection secure(
      DatastoreSettings.Builder settings, @Nullable TransportChannelProvider own) {
    DatastoreSettings built =
        build(settings.setTransportChannelProvider(channels(own, build(settings).getEndpoint())));
    return new Connection(
        () -> {
          DatastoreClient client = create(built);
          return new Link(client, client::shutdown);
        },
        reachesGoogle(built));
  }

  /**
   * Keeps what the application has chosen, and adds a keep-alive and a pool that grows where it has
   * not.
   */
  static InstantiatingGrpcChannelProvider channels(
      @Nullable TransportChannelProvider own, String endpoint) {
    InstantiatingGrpcChannelProvider base =
        own instanceof InstantiatingGrpcChannelProvider grpc
            ? grpc
            : DatastoreSettings.defaultGrpcTransportProviderBuilder().build();
    var channels =
        base.toBuilder().setEndpoint(endpoint).setMaxInboundMessageSize(Integer.MAX_VALUE);
    if (base.getKeepAliveTimeDuration() == null) {
      channels.setKeepAliveTimeDuration(KEEP_ALIVE).setKeepAliveTimeoutDuration(KEEP_ALIVE_TIMEOUT);
    }
    if (base.getChannelPoolSettings().getMaxChannelCount() == 1) {
      channels.setChannelPoolSettings(POOL);
    }
    return channels.build();
  }

  private static DatastoreSettings build(DatastoreSettings.Builder settings) {
    try {
      return settings.build();
    } catch (IOException e) {
      throw cannotConnect(e);
    }
  }

  private static DatastoreClient create(DatastoreSettings settings) {
    try {
      return DatastoreClient.create(settings);
    } catch (IOException e) {
      throw cannotConnect(e);
    }
  }

  private static StoreException cannotConnect(IOException e) {
    return new StoreException(
        "Cannot connect to Datastore; for an emulator, set endpoint=HOST:PORT or DATASTORE_EMULATOR_HOST. "
            + e.getMessage(),
        e);
  }

  /** Whether the other end is known, without asking it, to be Google's service. */
  boolean isService() {
    return service;
  }

  DatastoreClient client() {
    return link.client;
  }

  Silence.Watch watch() {
    return silence.new Watch();
  }

  /** Starts a request on the current client. */
  <T> T start(Function<DatastoreClient, T> request) {
    lock.readLock().lock();
    try {
      if (closed) {
        throw new StoreException("The Datastore backend is closed");
      }
      return request.apply(link.client);
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Sends later requests over new connections, because one of this client's has fallen silent. */
  void replace(DatastoreClient silent) {
    lock.writeLock().lock();
    try {
      Link old = link;
      if (!closed && old.client.equals(silent) && System.nanoTime() - replaceableFrom >= 0) {
        LOG.log(System.Logger.Level.DEBUG, "A connection to Datastore is silent; connecting anew");
        replaceableFrom = System.nanoTime() + REPLACEMENT_GAP_NANOS;
        link = connect.get();
        old.shutDown.run();
      }
    } catch (StoreException e) {
      LOG.log(System.Logger.Level.DEBUG, "The old connections stay", e);
    } finally {
      lock.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      closed = true;
      link.shutDown.run();
    } finally {
      lock.writeLock().unlock();
    }
  }
}
