package dev.kindred.cli.files;

import java.io.IOException;
import java.io.Reader;

/** Bounds the text of one row, so that a quote left open cannot pull a whole file into memory. */
public final class RowReader extends Reader {
  /** Room for the largest entity with every character escaped. */
  static final int MAX_ROW = 8_000_000;

  /** Room for any entity in typed JSON, where one byte, an empty blob, can take 17 characters. */
  static final int MAX_LINE = 20_000_000;

  private final Reader in;
  private final int most;
  private long line;
  private long read;

  RowReader(Reader in, int most) {
    this.most = most;
    this.in = in;
  }

  /** Says that a row which reaches this line has been read. */
  public void passed(long line) {
    this.line = line;
    this.read = 0;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    if (read > most) {
      throw new IOException(
          "the row after line "
              + line
              + " has more than "
              + most
              + " characters, which no entity can hold. Is a quote or a bracket left open?");
    }
    int count = in.read(buffer, offset, length);
    read += Math.max(count, 0);
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
