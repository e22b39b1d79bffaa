package dev.kindred.cli.exports;

import dev.kindred.InvalidInputException;
import dev.kindred.cli.files.Origin;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * A file of records in LevelDB's log format, in which Datastore exports. Each record is cut into
 * fragments that fit blocks of 32 KB, and each fragment has a checksum.
 */
public final class RecordLog {
  /** Takes a record, and the offset at which it starts. */
  public interface Records {
    void accept(long offset, byte[] record);
  }

  private static final int BLOCK = 32_768;
  private static final int HEADER = 7;
  private static final int WHOLE = 1;
  private static final int FIRST = 2;
  private static final int LAST = 4;

  /** Several times the largest entity. */
  private static final int MAX_RECORD = 8 << 20;

  private final Origin origin;
  private final Records records;
  private final ByteArrayOutputStream record = new ByteArrayOutputStream();

  /** The offset of the record whose last fragment is yet to come, or -1. */
  private long open = -1;

  private RecordLog(Origin origin, Records records) {
    this.origin = origin;
    this.records = records;
  }

  /** Passes on each record, and fails at the first sign of damage. */
  public static void read(InputStream in, Origin origin, Records records) throws IOException {
    RecordLog log = new RecordLog(origin, records);
    byte[] block = new byte[BLOCK];
    long offset = 0;
    for (int size; (size = in.readNBytes(block, 0, BLOCK)) > 0; offset += size) {
      log.block(block, size, offset);
    }
    if (log.open >= 0) {
      throw log.damaged(log.open, "the file ends inside a record");
    }
  }

  private void block(byte[] bytes, int size, long start) {
    ByteBuffer block = ByteBuffer.wrap(bytes, 0, size).order(ByteOrder.LITTLE_ENDIAN);
    while (!isPadding(block)) {
      int at = block.position();
      int length = block.remaining() < HEADER ? BLOCK : block.getShort(at + 4) & 0xFFFF;
      if (HEADER + length > block.remaining()) {
        throw damaged(start + at, "a record is cut off");
      }
      CRC32C checksum = new CRC32C();
      checksum.update(bytes, at + HEADER - 1, length + 1);
      if (Integer.rotateRight((int) checksum.getValue(), 15) + 0xa282ead8 != block.getInt(at)) {
        throw damaged(start + at, "a checksum does not match");
      }
      int type = block.get(at + HEADER - 1);
      if (type < WHOLE || type > LAST || (type <= FIRST) != (open < 0)) {
        throw damaged(start + at, "a part of a record is missing");
      } else if (record.size() + length > MAX_RECORD) {
        throw damaged(start + at, "a record is larger than any entity");
      }
      open = open < 0 ? start + at : open;
      record.write(bytes, at + HEADER, length);
      if (type == WHOLE || type == LAST) {
        records.accept(open, record.toByteArray());
        record.reset();
        open = -1;
      }
      block.position(at + HEADER + length);
    }
  }

  /** Whether only zeros are left. The service fills a file's last block with them. */
  private static boolean isPadding(ByteBuffer block) {
    for (int i = block.position(); i < block.limit(); i++) {
      if (block.get(i) != 0) {
        return false;
      }
    }
    return true;
  }

  private InvalidInputException damaged(long offset, String problem) {
    return origin.error(offset, problem + ". The file is damaged: download it again.");
  }
}
