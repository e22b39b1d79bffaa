package dev.kindred.testing;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * A loopback proxy that counts, delays and breaks requests on their way to a server. Point the
 * client at {@link #endpoint}. Requests are handled concurrently. Thread-safe.
 */
public abstract sealed class FaultProxy implements AutoCloseable
    permits SocketFaultProxy, GrpcFaultProxy {
  private final List<FaultRule> rules = new CopyOnWriteArrayList<>();
  private volatile RequestLog log = new RequestLog();
  private volatile Duration delay = Duration.ZERO;

  FaultProxy() {}

  /** Starts a proxy for HTTP/1.1 without TLS. */
  public static FaultProxy http(URI server) {
    return new HttpFaultProxy(server).start();
  }

  /**
   * Starts a proxy for plaintext gRPC calls that send one message, which all of Datastore's and
   * Spanner's do. A streamed reply is passed on once complete. Needs {@code grpc-netty-shaded},
   * which Google's clients bring.
   */
  public static FaultProxy grpc(URI server) {
    return GrpcFaultProxy.start(server);
  }

  /**
   * Starts a proxy for PostgreSQL sessions without TLS or a password. An operation is named after
   * the function that it selects from, or else after its first word; an empty one is {@code ping}.
   * The code of an error is an SQLSTATE, and a throttled request fails to serialize.
   */
  public static FaultProxy postgresql(URI server) {
    return new PostgresqlFaultProxy(server).start();
  }

  /** Returns the loopback port that the proxy listens on. */
  public abstract int port();

  /** Returns {@code 127.0.0.1:port}. */
  public final String hostAndPort() {
    return ServerProcess.LOOPBACK + ":" + port();
  }

  /** Returns {@code http://127.0.0.1:port}. */
  public final URI endpoint() {
    return URI.create("http://" + hostAndPort());
  }

  /** Begins a rule for the {@linkplain Request#is named} operations. */
  public final FaultRule on(String operation, String... more) {
    return on(request -> request.is(operation) || Arrays.stream(more).anyMatch(request::is));
  }

  /** Begins a rule for the chosen requests. The oldest rule that is not used up wins. */
  public final FaultRule on(Predicate<Request> selector) {
    return new FaultRule(selector, rules::add);
  }

  /** Begins a rule for every request. */
  public final FaultRule onAny() {
    return on(request -> true);
  }

  /** Adds this time to every round trip from now on. */
  public final FaultProxy delay(Duration perRoundTrip) {
    delay = Threads.requireDelay(perRoundTrip);
    return this;
  }

  /** Returns the {@linkplain Request#operation operation} of each request, faulted ones too. */
  public final List<String> operations() {
    return log.operations();
  }

  /** Returns the number of requests. */
  public final int count() {
    return operations().size();
  }

  /** Returns the number of requests for an operation, in any case of letters. */
  public final int count(String operation) {
    return (int) operations().stream().filter(operation::equalsIgnoreCase).count();
  }

  /**
   * Returns the length of the longest chain of requests in which each arrived after the one before
   * was answered. Set a generous {@link #delay} so that requests sent together are sure to overlap.
   */
  public final int roundTrips() {
    return log.roundTrips();
  }

  /** Starts counting afresh. */
  public final void clearLog() {
    log = new RequestLog();
  }

  /** Removes every rule. Requests already held stay held. */
  public final void clearFaults() {
    rules.clear();
  }

  /** Clears the log, the rules and the delay. */
  public final void reset() {
    clearFaults();
    clearLog();
    delay = Duration.ZERO;
  }

  /** Closes the port and drops every connection and held request. */
  @Override
  public abstract void close();

  final Reply handle(Request request, Fault.Upstream server)
      throws IOException, InterruptedException {
    RequestLog current = log;
    int position = current.begin(request);
    try {
      Fault fault = faultFor(request);
      Threads.sleepUntil(System.nanoTime() + delay.toNanos());
      return fault.apply(request, server);
    } catch (RuntimeException e) {
      System.getLogger(FaultProxy.class.getName())
          .log(System.Logger.Level.ERROR, "A fault failed on " + request, e);
      throw new IOException(e);
    } finally {
      current.finish(position);
    }
  }

  private Fault faultFor(Request request) {
    for (FaultRule rule : rules) {
      Fault fault = rule.take(request);
      if (fault != null) {
        return fault;
      }
    }
    return (unharmed, server) -> server.send(unharmed.body());
  }
}
