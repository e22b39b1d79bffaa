package dev.kindred.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A server on loopback, obtained from {@link TestServers}. Thread-safe.
 *
 * <p>In a {@code @RegisterExtension} field it starts before the first test, or skips the tests if
 * its program cannot be had. Elsewhere, call {@link #start} or just ask for its address. It runs
 * until {@link #stop} or the end of the JVM.
 */
public final class TestServer implements AutoCloseable, BeforeAllCallback, BeforeEachCallback {
  private final String name;
  private final Launcher launcher;
  private final @Nullable URI external;
  private final @Nullable Fault rules;

  private @Nullable ServerProcess process;
  private @Nullable FaultProxy front;
  private @Nullable DelayProxy network;
  private @Nullable String unavailable;
  private @Nullable TestServer strict;
  private int port;

  /** With an external address, the server is someone else's to start and stop. */
  TestServer(String name, Launcher launcher, @Nullable URI external) {
    this(name, launcher, external, null);
  }

  /**
   * With rules, clients reach the server through a gRPC proxy that applies them to every request,
   * and over connections that can use TLS or fall silent.
   */
  TestServer(String name, Launcher launcher, @Nullable URI external, @Nullable Fault rules) {
    this.rules = rules;
    this.name = name;
    this.launcher = launcher;
    this.external = external;
  }

  /** Returns a server of the same kind, not yet started, that no other test uses. */
  public synchronized TestServer unshared() {
    TestServer copy = new TestServer(name, launcher, null, rules);
    return strict == null ? copy : copy.withStrict(strict == this ? copy : strict.unshared());
  }

  /**
   * Returns a server of the same kind that also does what the real service documents and its
   * emulator never does, such as throttling, conflicts and server errors. It has an address and
   * data of its own, and is shared if this one is.
   *
   * @throws UnsupportedOperationException if this kind of server has no strict mode
   */
  public synchronized TestServer strict() {
    if (strict == null) {
      throw new UnsupportedOperationException("There is no strict mode for " + name);
    }
    return strict;
  }

  /** Names the server that {@link #strict} returns, here and on that server itself. */
  synchronized TestServer withStrict(TestServer twin) {
    strict = twin;
    if (twin != this) {
      twin.withStrict(twin);
    }
    return this;
  }

  /**
   * Starts the server unless it is running. After {@link #stop} it comes back empty, on the same
   * port.
   *
   * @throws ServerUnavailableException if its program cannot be had on this machine
   * @throws UncheckedIOException if the program is there and fails to start
   */
  public synchronized TestServer start() {
    if (unavailable != null) {
      throw new ServerUnavailableException(unavailable);
    }
    if (external != null || (process != null && process.isAlive())) {
      return this;
    }
    stop();
    try {
      int chosen = port == 0 ? ServerProcess.freePort() : port;
      if (rules == null) {
        process = ServerProcess.start(launcher, chosen);
      } else {
        int inner = ServerProcess.freePort();
        process = ServerProcess.start(launcher, inner);
        front = FaultProxy.grpc(URI.create("http://" + ServerProcess.LOOPBACK + ":" + inner));
        front.onAny().always(rules);
        network = DelayProxy.offeringTls(front.endpoint(), chosen);
      }
      port = chosen;
      return this;
    } catch (ServerUnavailableException e) {
      unavailable = "Skipping what needs " + name + ": " + e.getMessage();
      System.err.println(unavailable);
      throw new ServerUnavailableException(unavailable);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not start " + name + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while starting " + name, e);
    }
  }

  /** Kills the server, losing its data, and returns once it has gone. */
  public synchronized void stop() {
    if (network != null) {
      network.close();
      network = null;
    }
    if (front != null) {
      front.close();
      front = null;
    }
    if (process != null) {
      process.stop();
      process = null;
    }
  }

  /**
   * Kills the running server as {@code kill -9} does, and starts it again on the files that it
   * left. Only PostgreSQL keeps any.
   */
  public synchronized void crashAndRestart() throws IOException, InterruptedException {
    if (process == null || front != null) {
      throw new IllegalStateException("Only a plain server that was started here can crash");
    }
    process = process.crash(port);
  }

  /**
   * From now on loses all that is sent over the open connections, and leaves them open, as a NAT
   * gateway does that has forgotten them. New ones work. It hits every client of this server.
   *
   * @throws IllegalStateException unless this is a running strict server that speaks gRPC
   */
  public synchronized void silenceConnections() {
    if (network == null) {
      throw new IllegalStateException(
          "Only a running strict Datastore, Firestore or Spanner server can fall silent. Put a DelayProxy before any other.");
    }
    network.silenceConnections();
  }

  /**
   * Trusts the certificate with which the strict Datastore, Firestore and Spanner servers answer a
   * client that uses TLS, and no other. It is for 127.0.0.1.
   */
  public static TrustManager trustManager() {
    return LoopbackTls.get().trust();
  }

  /** Returns {@code http://host:port}, starting the server if it has never run. */
  public synchronized URI endpoint() {
    if (external != null) {
      return external;
    }
    if (port == 0) {
      start();
    }
    return URI.create("http://" + ServerProcess.LOOPBACK + ":" + port);
  }

  /** Returns {@code host:port}, starting the server if it has never run. */
  public String hostAndPort() {
    return endpoint().getAuthority();
  }

  /** Returns the port, starting the server if it has never run. */
  public int port() {
    return endpoint().getPort();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    start();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    start();
  }

  @Override
  public void close() {
    stop();
  }

  @Override
  public String toString() {
    return name;
  }
}
