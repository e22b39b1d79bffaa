package dev.kindred.testing;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;

/** A proxy that serves each client's socket on a thread of its own. */
abstract sealed class SocketFaultProxy extends FaultProxy
    permits HttpFaultProxy, PostgresqlFaultProxy {
  final Listener listener;

  SocketFaultProxy(URI server) {
    listener = new Listener(server);
  }

  final FaultProxy start() {
    listener.accept(this::serve);
    return this;
  }

  abstract void serve(Socket client) throws IOException, InterruptedException;

  @Override
  public final int port() {
    return listener.port();
  }

  @Override
  public final void close() {
    listener.close();
  }
}
