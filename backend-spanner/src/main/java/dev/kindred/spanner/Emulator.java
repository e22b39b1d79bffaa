package dev.kindred.spanner;

import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.cloud.NoCredentials;
import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.InstanceConfigId;
import com.google.cloud.spanner.InstanceInfo;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerOptions;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** All that is done differently on the emulator. None of it runs against the service. */
final class Emulator implements Server {
  private static final Map<DatabaseClient, Lock> TURNS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final Pattern KILLED =
      Pattern.compile("Transaction not found|invalidated by a later transaction");

  /** A client that contacts nothing but the endpoint. */
  static Spanner client(String project, String endpoint) {
    stopMetadataProbe();
    SpannerOptions.Builder options =
        SpannerOptions.newBuilder()
            .setProjectId(project)
            .setEmulatorHost(endpoint)
            .setCredentials(NoCredentials.getInstance())
            .setBuiltInMetricsEnabled(false)
            .setEnableDirectAccess(false)
            .setNumChannels(1);
    options.build(); // fixes the host and the plain-text channel in the builder
    return new WithoutExporter(options).getService();
  }

  /**
   * Even with built-in metrics off, a client starts an exporter of gRPC's metrics, which calls
   * Cloud Monitoring every minute and at exit. The public switch for that would affect the whole
   * JVM.
   */
  private static final class WithoutExporter extends SpannerOptions {
    private static final long serialVersionUID = 1;

    WithoutExporter(SpannerOptions.Builder options) {
      super(options);
    }

    @Override
    public void enablegRPCMetrics(InstantiatingGrpcChannelProvider.Builder channel) {}
  }

  /**
   * Every new client asks the metadata host for its region, unless this field already holds one.
   * There is no public switch. Should the field go, no client is built.
   */
  private static void stopMetadataProbe() {
    try {
      Field location =
          Class.forName("com.google.cloud.spanner.BuiltInMetricsProvider")
              .getDeclaredField("location");
      location.setAccessible(true);
      if (location.get(null) == null) {
        location.set(null, "global");
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new StoreException(
          "This release of google-cloud-spanner cannot be kept from calling the metadata host. Use the release that Kindred depends on, or pass your own client to SpannerBackend.using.",
          e);
    }
  }

  /** Whether the client was set up for an emulator: in plain text, and with no credentials. */
  static boolean serves(Spanner client) {
    SpannerOptions options = client.getOptions();
    return options.getHost().startsWith("http://")
        && options.getCredentials() instanceof NoCredentials;
  }

  /**
   * Runs a transaction while the client has no other. The client has one session, on which the
   * emulator lets each new transaction kill the one before.
   */
  @Override
  public <T> T inTurn(DatabaseClient client, Call call, Supplier<T> transaction) {
    Lock turn = TURNS.computeIfAbsent(client, unused -> new ReentrantLock(true));
    try {
      if (!turn.tryLock(call.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        throw Backoff.timedOut(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Backoff.timedOut(e);
    }
    try {
      return transaction.get();
    } finally {
      turn.unlock();
    }
  }

  /** Whether a late request of a call that had timed out has killed the transaction. */
  @Override
  public boolean lostTransaction(SpannerException e) {
    return (e.getErrorCode() == ErrorCode.NOT_FOUND
            || e.getErrorCode() == ErrorCode.FAILED_PRECONDITION)
        && KILLED.matcher(String.valueOf(e.getMessage())).find();
  }

  /** Creates the instance, and the database with its tables, unless they exist. */
  @Override
  public boolean createDatabase(Connection connection, Call call) {
    Spanner client = connection.spanner();
    DatabaseId database = connection.database();
    InstanceInfo instance =
        InstanceInfo.newBuilder(database.getInstanceId())
            .setInstanceConfigId(
                InstanceConfigId.of(database.getInstanceId().getProject(), "emulator-config"))
            .setDisplayName("Kindred")
            .setNodeCount(1)
            .build();
    create(connection, () -> client.getInstanceAdminClient().createInstance(instance), call);
    var admin = client.getDatabaseAdminClient();
    List<String> tables = Layout.DDL;
    create(
        connection,
        () -> admin.createDatabase(admin.newDatabaseBuilder(database).build(), tables),
        call);
    connection.reconnect();
    return true;
  }

  private static void create(Connection connection, Supplier<Future<?>> operation, Call call) {
    try {
      Exchange.within(connection, call, () -> Errors.await(operation.get(), call));
    } catch (SpannerException e) {
      if (e.getErrorCode() != ErrorCode.ALREADY_EXISTS) {
        throw e;
      }
    }
  }
}
