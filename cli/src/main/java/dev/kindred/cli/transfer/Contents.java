package dev.kindred.cli.transfer;

import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.KindName;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Which of a store's kinds travel in a backup or a copy, and in what order. */
public final class Contents {
  /** The secrets that seal cursors. A store gains those of its source, and never loses one. */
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

  static List<Query> queries(Collection<KindName> kinds, Predicate<KindName> wanted) {
    return kinds.stream()
        .filter(wanted)
        .sorted(Comparator.comparing(kind -> prefix(kind).toByteArray(), Arrays::compareUnsigned))
        .map(kind -> Query.of(kind.kind()).inNamespace(kind.namespace()))
        .toList();
  }

  public static boolean isPortable(KindName kind) {
    return !kind.namespace().equals(SystemKeys.NAMESPACE) || !SystemKeys.isStoreLocal(kind.kind());
  }

  /** Whether a kind is counted, compared and replaced. */
  public static boolean isData(KindName kind) {
    return isPortable(kind) && !kind.equals(SECRETS);
  }

  /** Bytes that sort by namespace, then by kind, and then as the keys do. */
  static byte[] position(Key key) {
    return prefix(KindName.of(key)).writePath(key).toByteArray();
  }

  private static OrderedBytes prefix(KindName kind) {
    return new OrderedBytes().write(kind.namespace(), false).write(kind.kind(), false);
  }
}
