package dev.kindred.system.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.system.Backends;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Copies all that a store holds to lines of text and back, with none of Kindred's code. */
interface Dump {
  List<String> read() throws Exception;

  /** Creates the storage, which must not exist yet. */
  void write(List<String> lines) throws Exception;

  static Dump of(Backends backend, String url) {
    return switch (backend) {
      case SQLITE -> new SqliteDump(url);
      case DATASTORE -> new DatastoreDump(URI.create(url).getHost());
      case DYNAMODB -> new DynamoDbDump(URI.create(url).getHost());
      case SPANNER -> new SpannerDump(Path.of(URI.create(url).getPath()).getFileName().toString());
      default -> throw new IllegalArgumentException("The release stored nothing on " + backend);
    };
  }

  default void saveTo(Path file) throws Exception {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(String.join("\n", read()).getBytes(UTF_8));
    }
  }

  default void loadFrom(Path file) throws Exception {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      write(new String(in.readAllBytes(), UTF_8).lines().toList());
    }
  }
}
