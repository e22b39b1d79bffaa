package dev.kindred.cli;

import dev.kindred.cli.files.Origin;
import dev.kindred.cli.files.Scratch;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Where each row of a load came from. The rows are numbered from 1, and wait on disk. */
final class Places implements Closeable {
  /** A line or an offset of a file. */
  record Place(Origin origin, long at) {
    @Override
    public String toString() {
      return origin.at(at);
    }
  }

  private final NavigableMap<Long, Origin> origins = new TreeMap<>();
  private final Path path = Scratch.file();
  private final RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
  private final DataOutputStream out =
      new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
  private long count;

  Places() throws IOException {}

  /** Notes the place of the next row, and returns its number. */
  long add(Origin origin, long at) {
    count++;
    if (origins.isEmpty() || !origins.lastEntry().getValue().equals(origin)) {
      origins.put(count, origin);
    }
    try {
      out.writeLong(at);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return count;
  }

  long count() {
    return count;
  }

  Place of(long number) {
    try {
      out.flush();
      file.seek((number - 1) * Long.BYTES);
      return new Place(origins.floorEntry(number).getValue(), file.readLong());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      out.close();
    } finally {
      Files.deleteIfExists(path);
    }
  }
}
