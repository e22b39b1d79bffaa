package dev.kindred.cli.transfer;

import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.FeedRecords;
import dev.kindred.spi.support.Sandbox;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Which of a store's kinds travel in a backup or a copy, and in what order. */
public final class Contents {
  /** The secrets that seal cursors. */
  public static final KindName SECRETS = new KindName(SystemKeys.NAMESPACE, CursorSeal.KIND);

  private Contents() {}

  /** Every kind of every namespace, and those of Kindred's own records that can move. */
  public static List<Query> everything(Store store) {
    return queries(store, Contents::isPortable);
  }

  /**
   * A query for each of the store's kinds that passes a test, in the order of {@link #position}.
   */
  public static List<Query> queries(Store store, Predicate<KindName> wanted) {
    return queries(store.admin().toolkit().kinds(), wanted);
  }

  public static List<Query> queries(Collection<KindName> kinds, Predicate<KindName> wanted) {
    return kinds.stream()
        .filter(wanted)
        .sorted(Comparator.comparing(kind -> prefix(kind).toByteArray(), Arrays::compareUnsigned))
        .map(kind -> Query.of(kind.kind()).inNamespace(kind.namespace()))
        .toList();
  }

  public static boolean isPortable(KindName kind) {
    return kind.namespace().equals(SystemKeys.NAMESPACE)
        ? !SystemKeys.isStoreLocal(kind.kind())
        : !kind.namespace().startsWith(Sandbox.PREFIX);
  }

  /** Whether a kind is counted, compared and replaced. */
  public static boolean isData(KindName kind) {
    return isPortable(kind) && !isOnlyAdded(kind);
  }

  /**
   * Whether a restore or a copy only adds the records of a kind, and never replaces or deletes one.
   * The target needs its own secrets to open its cursors, and its own feed records to deliver its
   * changes.
   */
  public static boolean isOnlyAdded(KindName kind) {
    return kind.equals(SECRETS)
        || (kind.namespace().equals(SystemKeys.NAMESPACE) && FeedRecords.isKind(kind.kind()));
  }

  /** Bytes that sort by namespace, then by kind, and then as the keys do. */
  static byte[] position(Key key) {
    return prefix(KindName.of(key)).writePath(key).toByteArray();
  }

  private static OrderedBytes prefix(KindName kind) {
    return new OrderedBytes().write(kind.namespace(), false).write(kind.kind(), false);
  }
}
