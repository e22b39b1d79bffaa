package dev.kindred.testing;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * A loopback proxy that adds latency to any TCP protocol, such as Redis's. Bytes reach the server a
 * fixed time after they were sent, so pipelined commands pay the delay once. Thread-safe.
 */
public final class DelayProxy implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final int CHUNKS_IN_FLIGHT = 1024;

  private final Listener listener;

  /** Rises with each call of {@link #silenceConnections}. */
  private final AtomicInteger generation = new AtomicInteger();

  private volatile Duration delay = Duration.ZERO;

  private DelayProxy(URI server, int port) {
    listener = new Listener(server, port);
  }

  /** Starts a proxy to the host and port of the URI. */
  public static DelayProxy tcp(URI server, Duration perRoundTrip) {
    Threads.requireDelay(perRoundTrip);
    DelayProxy proxy = new DelayProxy(server, 0).delay(perRoundTrip);
    proxy.listener.accept(client -> proxy.relay(client, new byte[0]));
    return proxy;
  }

  /** A proxy on a port that speaks TLS to the gRPC clients which ask for it. */
  static DelayProxy offeringTls(URI server, int port) {
    DelayProxy proxy = new DelayProxy(server, port);
    proxy.listener.accept(
        client -> {
          byte[] first = client.getInputStream().readNBytes(1);
          if (LoopbackTls.isHandshake(first)) {
            proxy.relay(LoopbackTls.get().accept(client, first), new byte[0]);
          } else {
            proxy.relay(client, first);
          }
        });
    return proxy;
  }

  /**
   * From now on loses all that is sent over the open connections, and leaves them open, as a NAT
   * gateway does that has forgotten them. New ones work.
   */
  public void silenceConnections() {
    generation.incrementAndGet();
  }

  /** Changes the delay for bytes sent from now on. */
  public DelayProxy delay(Duration perRoundTrip) {
    delay = Threads.requireDelay(perRoundTrip);
    return this;
  }

  /** Returns the loopback port that the proxy listens on. */
  public int port() {
    return listener.port();
  }

  /** Aborts every connection with a TCP reset, losing what is under way. New ones are accepted. */
  public void resetConnections() {
    listener.reset();
  }

  /** Closes the port and drops every connection. */
  @Override
  public void close() {
    listener.close();
  }

  /** Relays a connection, starting with the bytes that have been read from it already. */
  private void relay(Socket client, byte[] first) throws IOException {
    try (Socket server = listener.connect()) {
      int born = generation.get();
      server.getOutputStream().write(first);
      BooleanSupplier live = () -> generation.get() == born;
      BlockingQueue<Chunk> inFlight = new ArrayBlockingQueue<>(CHUNKS_IN_FLIGHT);
      listener.serve(client, from -> receive(from, inFlight, live));
      listener.serve(server, to -> deliver(inFlight, to));
      byte[] buffer = new byte[CHUNK_BYTES];
      InputStream in = server.getInputStream();
      for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
        if (live.getAsBoolean()) {
          client.getOutputStream().write(buffer, 0, length);
        }
      }
    }
  }

  private void receive(Socket client, BlockingQueue<Chunk> inFlight, BooleanSupplier live)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[CHUNK_BYTES];
    try {
      InputStream in = client.getInputStream();
      for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
        if (live.getAsBoolean()) {
          inFlight.put(
              new Chunk(Arrays.copyOf(buffer, length), System.nanoTime() + delay.toNanos()));
        }
      }
    } finally {
      inFlight.put(Chunk.END);
    }
  }

  private static void deliver(BlockingQueue<Chunk> inFlight, Socket server)
      throws IOException, InterruptedException {
    for (Chunk chunk = inFlight.take(); chunk.bytes.length > 0; chunk = inFlight.take()) {
      Threads.sleepUntil(chunk.due);
      server.getOutputStream().write(chunk.bytes);
    }
  }

  private static final class Chunk {
    static final Chunk END = new Chunk(new byte[0], 0);

    final byte[] bytes;
    final long due;

    Chunk(byte[] bytes, long due) {
      this.bytes = bytes;
      this.due = due;
    }
  }
}
