package dev.kindred.testing;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/** The sockets of a proxy: a loopback port, a thread per connection, and links to the server. */
final class Listener implements AutoCloseable {
  private static final int BACKLOG = 1024;
  private static final System.Logger LOG = System.getLogger(Listener.class.getName());

  /** Work on a connection, which ends when either side hangs up. */
  @FunctionalInterface
  interface Handler {
    void serve(Socket socket) throws IOException, InterruptedException;
  }

  private final URI server;
  private final ServerSocket port;
  private final ExecutorService threads = Threads.newPool();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

  Listener(URI server) {
    this(server, 0);
  }

  /** Listens on a port, or with 0 on any. */
  Listener(URI server, int number) {
    this.server = server;
    try {
      port = new ServerSocket();
      port.bind(new InetSocketAddress(ServerProcess.LOOPBACK, number), BACKLOG);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int port() {
    return port.getLocalPort();
  }

  void accept(Handler handler) {
    threads.execute(
        () -> {
          while (!port.isClosed()) {
            try {
              serve(track(port.accept()), handler);
            } catch (IOException e) {
              LOG.log(System.Logger.Level.TRACE, "Accepting failed", e);
            }
          }
        });
  }

  /** A link to the server, which has a channel. */
  Socket connect() throws IOException {
    return track(
        SocketChannel.open(new InetSocketAddress(server.getHost(), server.getPort())).socket());
  }

  /** Runs the handler on a thread of its own, then closes the socket. */
  void serve(Socket socket, Handler handler) {
    try {
      threads.execute(
          () -> {
            try (socket) {
              handler.serve(socket);
            } catch (IOException | InterruptedException e) {
              LOG.log(System.Logger.Level.TRACE, "Connection ended", e);
            }
          });
    } catch (RejectedExecutionException proxyClosed) {
      hangUp(socket);
    }
  }

  /** Aborts every connection with a TCP reset. The port stays open. */
  void reset() {
    // All are marked first: closing one makes its thread close the other side.
    List<Socket> open = List.copyOf(sockets);
    open.forEach(socket -> hangUp(() -> socket.setSoLinger(true, 0)));
    open.forEach(Listener::hangUp);
  }

  @Override
  public void close() {
    hangUp(port);
    threads.shutdownNow();
    sockets.forEach(Listener::hangUp);
  }

  private Socket track(Socket socket) throws IOException {
    sockets.removeIf(Socket::isClosed);
    sockets.add(socket);
    if (port.isClosed()) {
      socket.close();
    }
    socket.setTcpNoDelay(true);
    return socket;
  }

  private static void hangUp(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      LOG.log(System.Logger.Level.TRACE, "Closing failed", e);
    }
  }
}
