package dev.kindred.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Relays PostgreSQL's protocol. A request is all that a client sends before it waits for the server
 * to be ready again.
 */
final class PostgresqlFaultProxy extends SocketFaultProxy {
  /** The length of the packets that ask for TLS or GSS before the start-up message. */
  private static final int ENCRYPTION_REQUEST = 8;

  private static final Pattern FUNCTION = Pattern.compile("FROM [\\w\".]*?(\\w+)\\(");

  PostgresqlFaultProxy(URI server) {
    super(server);
  }

  /** An ErrorResponse, and the ReadyForQuery of a session outside any transaction. */
  static byte[] error(String state, String text) {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    String fields = "SERROR\0VERROR\0C" + state + "\0M" + text + "\0\0";
    reply.writeBytes(message('E', fields.getBytes(UTF_8)));
    reply.writeBytes(message('Z', new byte[] {'I'}));
    return reply.toByteArray();
  }

  @Override
  void serve(Socket client) throws IOException, InterruptedException {
    try (Socket server = listener.connect()) {
      var fromClient = new DataInputStream(new BufferedInputStream(client.getInputStream()));
      var fromServer = new DataInputStream(new BufferedInputStream(server.getInputStream()));
      int length = fromClient.readInt();
      for (; length == ENCRYPTION_REQUEST; length = fromClient.readInt()) {
        fromClient.readInt();
        client.getOutputStream().write('N');
      }
      byte[] startUp = fromClient.readNBytes(length - 4);
      server
          .getOutputStream()
          .write(ByteBuffer.allocate(length).putInt(length).put(startUp).array());
      client.getOutputStream().write(readReply(fromServer));

      Map<String, String> statements = new HashMap<>();
      while (true) {
        Request request = readRequest(fromClient, statements);
        Fault.Upstream upstream =
            body -> {
              server.getOutputStream().write(body);
              return Protocol.POSTGRESQL.success(readReply(fromServer));
            };
        client.getOutputStream().write(handle(request, upstream).body());
      }
    }
  }

  /** Reads up to a Sync or a Query, and keeps the text of the statements that are prepared. */
  private static Request readRequest(DataInputStream in, Map<String, String> statements)
      throws IOException {
    ByteArrayOutputStream request = new ByteArrayOutputStream();
    StringBuilder sql = new StringBuilder();
    int type;
    do {
      type = in.readUnsignedByte();
      byte[] body = in.readNBytes(in.readInt() - 4);
      request.writeBytes(message(type, body));
      String[] texts = new String(body, UTF_8).split("\0", 3);
      switch (type) {
        case 'P' -> statements.put(texts[0], texts[1]);
        case 'B' -> sql.append(statements.get(texts[1])).append(' ');
        case 'Q' -> sql.append(texts[0]);
        default -> {}
      }
    } while (type != 'S' && type != 'Q');
    Matcher function = FUNCTION.matcher(sql);
    String name = function.find() ? function.group(1) : sql.toString().strip().split("\\W", 2)[0];
    return new Request(Protocol.POSTGRESQL, name.isEmpty() ? "ping" : name, request.toByteArray());
  }

  private static byte[] readReply(DataInputStream in) throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    int type;
    do {
      type = in.readUnsignedByte();
      reply.writeBytes(message(type, in.readNBytes(in.readInt() - 4)));
    } while (type != 'Z');
    return reply.toByteArray();
  }

  private static byte[] message(int type, byte[] body) {
    return ByteBuffer.allocate(body.length + 5)
        .put((byte) type)
        .putInt(body.length + 4)
        .put(body)
        .array();
  }
}
