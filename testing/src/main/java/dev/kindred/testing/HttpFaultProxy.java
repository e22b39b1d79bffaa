package dev.kindred.testing;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpEntityContainer;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpMessage;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/** Relays HTTP/1.1. Each client connection has its own thread and its own link to the server. */
final class HttpFaultProxy extends SocketFaultProxy {
  /** Headers about one connection, and the one that would let a reply arrive compressed. */
  private static final Set<String> NOT_FORWARDED =
      Set.of(
          "accept-encoding",
          "connection",
          "content-length",
          "expect",
          "http2-settings",
          "keep-alive",
          "transfer-encoding",
          "upgrade");

  HttpFaultProxy(URI server) {
    super(server);
  }

  @Override
  void serve(Socket socket) throws IOException, InterruptedException {
    try (ServerLink link = new ServerLink();
        var client = new DefaultBHttpServerConnection("http", Http1Config.DEFAULT)) {
      client.bind(socket);
      for (var head = client.receiveRequestHeader();
          head != null;
          head = client.receiveRequestHeader()) {
        ClassicHttpRequest received = head;
        client.receiveRequestEntity(received);
        Reply reply = handle(toRequest(received), body -> link.send(received, body));
        ClassicHttpResponse response = new BasicClassicHttpResponse(reply.status());
        fill(response, reply.headers(), reply.body());
        client.sendResponseHeader(response);
        client.sendResponseEntity(response);
        client.flush();
      }
    } catch (HttpException e) {
      throw new IOException(e);
    }
  }

  private static Request toRequest(ClassicHttpRequest received) throws IOException {
    Header target = received.getFirstHeader("X-Amz-Target");
    return target == null
        ? new Request(Protocol.GOOGLE_HTTP, received.getPath().split("\\?", 2)[0], body(received))
        : new Request(Protocol.AWS_JSON, target.getValue(), body(received));
  }

  private static byte[] body(HttpEntityContainer message) throws IOException {
    HttpEntity entity = message.getEntity();
    return entity == null ? new byte[0] : EntityUtils.toByteArray(entity);
  }

  private static Map<String, String> headers(HttpMessage message) {
    Map<String, String> headers = new LinkedHashMap<>();
    for (Header header : message.getHeaders()) {
      String name = header.getName().toLowerCase(Locale.ROOT);
      if (!NOT_FORWARDED.contains(name)) {
        headers.merge(name, header.getValue(), (first, second) -> first + ", " + second);
      }
    }
    return headers;
  }

  private static <M extends HttpMessage & HttpEntityContainer> void fill(
      M message, Map<String, String> headers, byte[] body) {
    headers.forEach(message::addHeader);
    message.setHeader("content-length", body.length);
    message.setEntity(new ByteArrayEntity(body, null));
  }

  /** A connection to the server, opened when needed. Never sends a request twice. */
  private final class ServerLink implements Closeable {
    private @Nullable DefaultBHttpClientConnection connection;
    private @Nullable Socket socket;

    /** Whether the server has closed the idle connection. Unlike a timed read, it does not wait. */
    private boolean serverHungUp() {
      SocketChannel channel = requireNonNull(socket).getChannel();
      try {
        channel.configureBlocking(false);
        int read = channel.read(ByteBuffer.allocate(1));
        channel.configureBlocking(true);
        return read != 0;
      } catch (IOException reset) {
        return true;
      }
    }

    Reply send(ClassicHttpRequest original, byte[] body) throws IOException {
      if (connection == null || !connection.isOpen() || serverHungUp()) {
        close();
        socket = listener.connect();
        connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
        connection.bind(socket);
      }
      var request = new BasicClassicHttpRequest(original.getMethod(), null, original.getPath());
      fill(request, headers(original), body);
      try {
        connection.sendRequestHeader(request);
        connection.sendRequestEntity(request);
        connection.flush();
        ClassicHttpResponse response = connection.receiveResponseHeader();
        if (response == null) {
          throw new IOException("The server hung up");
        }
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
          connection.receiveResponseEntity(response);
        }
        Reply reply = new Reply(response.getCode(), headers(response), List.of(body(response)));
        if (!DefaultConnectionReuseStrategy.INSTANCE.keepAlive(
            request, response, HttpCoreContext.create())) {
          connection.close();
        }
        return reply;
      } catch (HttpException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      if (connection != null) {
        connection.close();
      }
    }
  }
}
