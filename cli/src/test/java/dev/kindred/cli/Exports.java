package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.GZIPOutputStream;

/** Writes folders as Datastore and DynamoDB export them. */
final class Exports {
  private static final int BLOCK = 32_768;

  private Exports() {}

  /** A protocol buffer of field numbers and values, in turn. A list is a group. */
  static UnknownFieldSet message(Object... fields) {
    UnknownFieldSet.Builder message = UnknownFieldSet.newBuilder();
    for (int i = 0; i < fields.length; i += 2) {
      UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
      Object value = fields[i + 1];
      if (value instanceof Double real) {
        field.addFixed64(Double.doubleToLongBits(real));
      } else if (value instanceof Number whole) {
        field.addVarint(whole.longValue());
      } else if (value instanceof List<?> group) {
        field.addGroup(message(group.toArray()));
      } else {
        field.addLengthDelimited(
            value instanceof UnknownFieldSet inner
                ? inner.toByteString()
                : ByteString.copyFromUtf8(value.toString()));
      }
      message.mergeField((Integer) fields[i], field.build());
    }
    return message.build();
  }

  /** An entity of the kind T, with some text that is not indexed. */
  static byte[] entity(long id, String text) {
    return message(
            13, message(13, "s~shop", 14, message(1, List.of(2, "T", 3, id))),
            15, message(1, 15, 3, "text", 4, 0, 5, message(3, text)))
        .toByteArray();
  }

  /** A log of records, filled with zeros to a whole block as the service does. */
  static byte[] log(List<byte[]> records) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (byte[] record : records) {
      for (int at = 0; at < record.length; ) {
        int room = BLOCK - out.size() % BLOCK;
        if (room <= 7) {
          out.writeBytes(new byte[room]);
          continue;
        }
        int length = Math.min(room - 7, record.length - at);
        boolean last = at + length == record.length;
        byte type = (byte) (at == 0 ? (last ? 1 : 2) : last ? 4 : 3);
        CRC32C sum = new CRC32C();
        sum.update(type);
        sum.update(record, at, length);
        out.writeBytes(
            ByteBuffer.allocate(7)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(Integer.rotateRight((int) sum.getValue(), 15) + 0xa282ead8)
                .putShort((short) length)
                .put(type)
                .array());
        out.write(record, at, length);
        at += length;
      }
    }
    out.writeBytes(new byte[-out.size() & (BLOCK - 1)]);
    return out.toByteArray();
  }

  /** Writes a managed export with a file for each list of records, and returns their folder. */
  static Path datastore(Path folder, List<List<byte[]>> files) throws IOException {
    String metadata = "all_namespaces/all_kinds/all_namespaces_all_kinds.export_metadata";
    Path group = Files.createDirectories(folder.resolve(metadata).getParent());
    List<Object> names = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      Files.write(group.resolve("output-" + i), log(files.get(i)));
      names.addAll(List.of(2, "output-" + i));
    }
    Files.write(
        folder.resolve(metadata),
        message(1, message(1, "x"), 2, message(names.toArray())).toByteArray());
    int count = files.stream().mapToInt(List::size).sum();
    Files.write(
        folder.resolve("x.overall_export_metadata"),
        log(List.of(new byte[] {0x33}, message(1, message(2, metadata, 3, count)).toByteArray())));
    return group;
  }

  /**
   * Writes an export of the table shop below AWSDynamoDB, and returns its first data file.
   *
   * @param from the hour at which the changes start, or -1 for a full export
   */
  static Path dynamoDb(Path folder, int from, int until, String extension, List<List<String>> files)
      throws Exception {
    String id = "0170-" + (99 - until);
    Path export = Files.createDirectories(folder.resolve("AWSDynamoDB/" + id));
    List<String> keys = new ArrayList<>();
    StringBuilder list = new StringBuilder();
    for (List<String> lines : files) {
      String key =
          "AWSDynamoDB/"
              + (from < 0 ? id + "/" : "")
              + "data/"
              + id
              + "-"
              + keys.size()
              + "."
              + extension
              + ".gz";
      keys.add(key);
      Files.createDirectories(folder.resolve(key).getParent());
      try (Writer out =
          new OutputStreamWriter(
              new GZIPOutputStream(Files.newOutputStream(folder.resolve(key))), UTF_8)) {
        out.write(String.join("\n", lines));
      }
      list.append(
          "{\"itemCount\":%d,\"md5Checksum\":\"%s\",\"etag\":\"e\",\"dataFileS3Key\":\"prefix/%s\"}\n"
              .formatted(
                  lines.size(), Base64.getEncoder().encodeToString(md5(folder.resolve(key))), key));
    }
    String times =
        from < 0
            ? "\"exportTime\":\"" + hour(until) + "\""
            : "\"exportType\":\"INCREMENTAL_EXPORT\",\"exportFromTime\":\""
                + hour(from)
                + "\",\"exportToTime\":\""
                + hour(until)
                + "\"";
    Path summary =
        Files.writeString(
            export.resolve("manifest-summary.json"),
            "{\"tableArn\":\"arn:aws:dynamodb:eu-west-1:123456789012:table/shop\",\"s3Prefix\":null,%s,\"itemCount\":%d}"
                .formatted(times, files.stream().mapToInt(List::size).sum()));
    Files.writeString(
        export.resolve("manifest-summary.md5"), HexFormat.of().formatHex(md5(summary)));
    Files.writeString(export.resolve("manifest-files.json"), list);
    Files.createFile(export.resolve("_started"));
    return folder.resolve(keys.get(0));
  }

  private static Instant hour(int hour) {
    return Instant.EPOCH.plusSeconds(3600L * hour);
  }

  private static byte[] md5(Path file) throws Exception {
    return MessageDigest.getInstance("MD5").digest(Files.readAllBytes(file));
  }
}
