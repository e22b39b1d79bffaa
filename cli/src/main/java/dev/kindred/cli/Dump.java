package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.Source;
import dev.kindred.spi.KindName;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;

/** Writes the results of queries to standard output, or to a file that appears only when whole. */
final class Dump {
  /** Writes entities in some format. */
  interface Format {
    void write(Iterator<Entity> entities, Writer out) throws IOException;
  }

  private final Terminal terminal;
  private final Source source;
  private final List<Query> queries;
  private long count;

  Dump(Terminal terminal, Source source, List<Query> queries) {
    this.terminal = terminal;
    this.source = source;
    this.queries = queries;
  }

  /** The format of an archive, which shows each entity to a listener. */
  Format archive(Schema schema, boolean whole, Consumer<Entity> listener) {
    return (entities, out) -> {
      Archive archive = new Archive(out, new Archive.Header(schema, whole, source.isSnapshot()));
      while (entities.hasNext()) {
        Entity entity = entities.next();
        listener.accept(entity);
        archive.add(entity);
      }
      archive.finish(source.isSnapshot());
    };
  }

  /** Writes to the named file, or to standard output for {@code -}, and returns the count. */
  long to(String name, Format format, Consent consent) throws IOException {
    Path file = Path.of(name);
    if (name.equals("-")) {
      write(format, terminal.out(), false);
    } else if (Files.isDirectory(file)) {
      throw new InvalidInputException(name + " is a folder, not a file");
    } else if (Files.exists(file) && !Files.isRegularFile(file)) {
      write(format, name, file);
    } else if (Files.exists(file) && isDatabase(file)) {
      throw new InvalidInputException(
          name
              + " is a SQLite database, which this would destroy. Name another file; to write to a store, use copy.");
    } else {
      consent.ask(
          terminal, () -> Files.exists(file) ? "This replaces the file " + name + "." : null);
      replace(format, name, Files.exists(file) ? file.toRealPath() : file.toAbsolutePath());
    }
    return count;
  }

  private static boolean isDatabase(Path file) throws IOException {
    byte[] magic = "SQLite format 3\0".getBytes(UTF_8);
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(magic.length), magic);
    }
  }

  private void replace(Format format, String name, Path file) throws IOException {
    Path part =
        Files.createTempFile(requireNonNull(file.getParent()).toRealPath(), ".kindred", ".part");
    part.toFile().deleteOnExit();
    try {
      write(format, name, part);
      try (FileChannel channel = FileChannel.open(part, StandardOpenOption.WRITE)) {
        channel.force(true);
      }
      Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
  }

  private void write(Format format, String name, Path file) throws IOException {
    try (OutputStream bytes = Files.newOutputStream(file);
        Writer out =
            new BufferedWriter(
                new OutputStreamWriter(
                    name.toLowerCase(Locale.ROOT).endsWith(".gz")
                        ? new GZIPOutputStream(bytes, 1 << 16)
                        : bytes,
                    UTF_8),
                1 << 16)) {
      write(format, out, terminal.interactive());
    }
  }

  private void write(Format format, Writer out, boolean progress) throws IOException {
    try (Meter meter = new Meter(progress)) {
      Iterator<Entity> entities = source.read(queries);
      format.write(
          new Iterator<>() {
            @Override
            public boolean hasNext() {
              return entities.hasNext();
            }

            @Override
            public Entity next() {
              Entity entity = entities.next();
              count += Contents.isData(KindName.of(entity.key())) ? 1 : 0;
              meter.show("Reading", count, Meter.UNKNOWN);
              return entity;
            }
          },
          out);
    }
  }
}
