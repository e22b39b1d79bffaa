package dev.kindred.cli.exports;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import dev.kindred.cli.files.Origin;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * A managed export of Datastore. Its overall metadata lists groups of entities, and each group's
 * metadata lists the files that hold them.
 */
public record DatastoreExport(List<Group> groups) {
  /** How the name of the overall metadata ends. */
  public static final String OVERALL = ".overall_export_metadata";

  /** The entities of one namespace and kind, or of all. */
  public record Group(Path metadata, OptionalLong count, List<Path> files) {
    /** Passes on the records of each file, and then checks their number. */
    public void read(Function<Origin, RecordLog.Records> reader) throws IOException {
      long[] found = {0};
      for (Path file : files) {
        Origin origin = new Origin(file.toString(), "offset");
        RecordLog.Records records = reader.apply(origin);
        try (InputStream in = Files.newInputStream(file)) {
          RecordLog.read(
              in,
              origin,
              (offset, record) -> {
                found[0]++;
                records.accept(offset, record);
              });
        }
      }
      count.ifPresent(stated -> Damage.checkCount(metadata, stated, found[0]));
    }
  }

  /** Reads the metadata, and checks that every part is there. */
  public static DatastoreExport open(Path overall) throws IOException {
    List<byte[]> records = new ArrayList<>();
    try (InputStream in = Files.newInputStream(overall)) {
      RecordLog.read(
          in, new Origin(overall.toString(), "offset"), (offset, record) -> records.add(record));
    }
    // The first record is a version, and the second lists the groups.
    if (records.size() < 2) {
      throw Damage.of(overall, "is cut off");
    }
    List<Group> groups = new ArrayList<>();
    for (byte[] record : records.subList(1, records.size())) {
      for (ByteString listed : texts(parse(ByteString.copyFrom(record), overall), 1)) {
        UnknownFieldSet group = parse(listed, overall);
        OptionalLong count = group.getField(3).getVarintList().stream().mapToLong(n -> n).findAny();
        for (ByteString path : texts(group, 2)) {
          Path metadata = beside(overall, path);
          groups.add(new Group(metadata, count, files(metadata)));
        }
      }
    }
    return new DatastoreExport(groups);
  }

  private static List<Path> files(Path metadata) throws IOException {
    List<Path> files = new ArrayList<>();
    for (ByteString kind :
        texts(parse(ByteString.copyFrom(Files.readAllBytes(metadata)), metadata), 2)) {
      texts(parse(kind, metadata), 2).forEach(name -> files.add(beside(metadata, name)));
    }
    return files;
  }

  private static Path beside(Path metadata, ByteString name) {
    Path relative = Path.of(name.toStringUtf8()).normalize();
    if (relative.isAbsolute() || relative.startsWith("..")) {
      throw Damage.of(metadata, "names a file outside the export");
    }
    return Damage.require(metadata.resolveSibling(relative));
  }

  private static List<ByteString> texts(UnknownFieldSet message, int field) {
    return message.getField(field).getLengthDelimitedList();
  }

  private static UnknownFieldSet parse(ByteString message, Path file) {
    try {
      return UnknownFieldSet.parseFrom(message);
    } catch (InvalidProtocolBufferException e) {
      throw Damage.of(file, "cannot be read");
    }
  }

  /** How many entities the metadata tells of. */
  public long count() {
    return groups.stream().mapToLong(group -> group.count.orElse(0)).sum();
  }
}
