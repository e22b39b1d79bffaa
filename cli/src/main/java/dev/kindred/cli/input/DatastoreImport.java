package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.cli.exports.DatastoreExport;
import dev.kindred.datastore.ExportedEntities;
import dev.kindred.spi.SystemKeys;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The entities of a managed export, which have their own keys and types. */
record DatastoreImport(DatastoreExport export, @Nullable String onlyKind, String namespace)
    implements Reading {
  @Override
  public void survey(Sink sink) {
    sink.expect(export.count());
  }

  @Override
  public void read(Sink sink) throws IOException {
    ExportedEntities records = new ExportedEntities();
    long[] own = {0};
    for (DatastoreExport.Group group : export.groups()) {
      group.read(
          origin -> {
            sink.from(origin);
            return (offset, record) ->
                sink.row(
                    offset,
                    record,
                    () -> {
                      Entity entity = records.decode(record);
                      Key key = entity.key().requireComplete();
                      // On an emulator, Kindred has a second namespace of its own.
                      if (SystemKeys.isSystem(key)
                          || key.namespace().startsWith(SystemKeys.NAMESPACE + ".")) {
                        own[0]++;
                        return null;
                      } else if (onlyKind != null && !onlyKind.equals(key.kind())) {
                        return null;
                      }
                      return namespace.isEmpty()
                          ? entity
                          : entity.withKey(key.inNamespace(namespace));
                    });
          });
    }
    if (own[0] > 0) {
      sink.note(
          "Left out "
              + own[0]
              + " of Kindred's own records, such as the schema, tasks and counters. backup and copy carry those.");
    }
  }
}
