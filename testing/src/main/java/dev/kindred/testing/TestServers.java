package dev.kindred.testing;

import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The servers that tests can run against. Equal calls return the same {@link TestServer}, so one
 * process serves the whole JVM: keep tests apart by project, database, table or key prefix, or use
 * {@link TestServer#unshared}.
 */
public final class TestServers {
  private static final Machine MACHINE = new Machine(System.getenv());
  private static final Launchers LAUNCHERS = new Launchers(MACHINE);
  private static final Map<String, TestServer> SHARED = new ConcurrentHashMap<>();

  private TestServers() {}

  /**
   * The Datastore emulator, strongly consistent, with HTTP and gRPC on one port; or the one that
   * {@code DATASTORE_EMULATOR_HOST} names.
   */
  public static TestServer datastore() {
    return shared("the Datastore emulator", LAUNCHERS.datastore(null), "DATASTORE_EMULATOR_HOST")
        .withStrict(strictDatastore("", LAUNCHERS.datastore(null)));
  }

  /**
   * A Datastore emulator that refuses queries whose composite index is not declared.
   *
   * @param indexYaml the text of an {@code index.yaml}; each distinct text gets its own server
   */
  public static TestServer datastoreRequiringIndexes(String indexYaml) {
    return SHARED
        .computeIfAbsent(
            "index.yaml:" + indexYaml,
            key -> new TestServer("the Datastore emulator", LAUNCHERS.datastore(indexYaml), null))
        .withStrict(strictDatastore("index.yaml:" + indexYaml, LAUNCHERS.datastore(indexYaml)));
  }

  /**
   * The Firestore emulator in Datastore mode, with HTTP and gRPC on one port; or the one that
   * {@code FIRESTORE_EMULATOR_HOST} names, which must be in that mode.
   */
  public static TestServer firestoreInDatastoreMode() {
    return shared("the Firestore emulator", LAUNCHERS.firestore(), "FIRESTORE_EMULATOR_HOST")
        .withStrict(strictDatastore("Firestore", LAUNCHERS.firestore()));
  }

  /**
   * The Spanner emulator's gRPC port, with no instance yet; or the one that {@code
   * SPANNER_EMULATOR_HOST} names.
   */
  public static TestServer spanner() {
    return shared("the Spanner emulator", LAUNCHERS.spanner(false), "SPANNER_EMULATOR_HOST")
        .withStrict(
            SHARED.computeIfAbsent(
                "strict Spanner",
                name ->
                    new TestServer(
                        name,
                        LAUNCHERS.spanner(true),
                        null,
                        (request, server) -> StrictSpanner.answer(request, server))));
  }

  /** A Spanner emulator that aborts transactions at random. */
  public static TestServer spannerWithFaultInjection() {
    return shared("the Spanner emulator with fault injection", LAUNCHERS.spanner(true), null);
  }

  /**
   * The DynamoDB protocol, served by dynalite behind a front that adds transactions. Needs Node;
   * dynalite is installed from npm on first use.
   */
  public static TestServer dynalite() {
    return shared("dynalite", LAUNCHERS.dynalite(false), null)
        .withStrict(shared("strict dynalite", LAUNCHERS.dynalite(true), null));
  }

  /**
   * The DynamoDB protocol, served by moto one request at a time. Installed with micromamba on first
   * use. Its transactions copy the table, so keep tables small.
   */
  public static TestServer moto() {
    return shared("moto", LAUNCHERS.moto(), null);
  }

  /** The {@code redis-server} on PATH, without persistence. */
  public static TestServer redis() {
    return shared("Redis", LAUNCHERS.redis(), null);
  }

  /**
   * Debian's PostgreSQL, or else the one on PATH, without disk syncs. The user {@code postgres}
   * needs no password, and has a database of that name. Under root it runs as {@code nobody}.
   */
  public static TestServer postgresql() {
    return shared("PostgreSQL", new PostgresqlLauncher(MACHINE, null), null);
  }

  /** PgBouncer in transaction mode, in front of {@link #postgresql()}. */
  public static TestServer pgBouncer() {
    return shared("PgBouncer", PostgresqlLauncher.pooler(MACHINE, postgresql()), null);
  }

  /** A new, unshared PostgreSQL that copies another when it starts, and then follows it. */
  public static TestServer postgresqlStandby(TestServer primary) {
    return new TestServer("a PostgreSQL standby", new PostgresqlLauncher(MACHINE, primary), null);
  }

  // These lambdas, unlike method references, load Google's messages only once a strict server is
  // used.
  private static TestServer strictDatastore(String variant, Launcher launcher) {
    return SHARED.computeIfAbsent(
        "strict Datastore " + variant,
        key ->
            new TestServer(
                "strict Datastore",
                launcher,
                null,
                (request, server) -> StrictDatastore.answer(request, server)));
  }

  private static TestServer shared(String name, Launcher launcher, @Nullable String variable) {
    return SHARED.computeIfAbsent(
        name, key -> new TestServer(name, launcher, variable == null ? null : address(variable)));
  }

  private static @Nullable URI address(String variable) {
    return MACHINE
        .variable(variable)
        .map(value -> URI.create(value.contains("://") ? value : "http://" + value))
        .orElse(null);
  }
}
