package dev.kindred.datastore;

import com.google.common.collect.Iterables;
import com.google.datastore.v1.Key.PathElement;
import com.google.datastore.v1.Query;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Parallel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Lists and splits kinds, through Datastore's metadata. */
final class Kinds {
  private static final int NAMESPACES_AT_ONCE = 16;
  private static final int SAMPLES_PER_PART = 32;

  private Kinds() {}

  /** Takes a slow query for each namespace, so they run side by side on the store's threads. */
  static Set<KindName> list(Rpc rpc, Call call) throws RpcFailure {
    Server server = rpc.server(call);
    Set<KindName> kinds = ConcurrentHashMap.newKeySet();
    new Parallel(call.helpers().orElse(task -> {}))
        .forEach(
            List.copyOf(server.namespaces(rpc, call)),
            NAMESPACES_AT_ONCE,
            namespace ->
                server
                    .kinds(rpc, namespace, call)
                    .forEach(kind -> kinds.add(new KindName(namespace, kind))));
    // Statistics and the like, which belong to the server.
    kinds.removeIf(kind -> kind.kind().matches("(?s)__.*__"));
    return kinds;
  }

  /** One part of the last step of each key that a query finds. */
  static Set<String> names(Pager keys, Function<PathElement, String> part, Call call) {
    Set<String> names = new HashSet<>();
    keys.forEach(
        Long.MAX_VALUE,
        call,
        found -> names.add(part.apply(Iterables.getLast(found.getKey().getPathList()))));
    return names;
  }

  /** Datastore marks a random sample of entities, whose keys cut a kind evenly. */
  static List<Key> split(Rpc rpc, KindName kind, int parts, Call call) {
    List<Key> sample = new ArrayList<>();
    Query.Builder query =
        Queries.keysOf(kind.kind()).addOrder(Queries.order(new Sort("__scatter__", false)));
    new Pager(rpc, kind.namespace(), query)
        .forEach(
            (parts - 1L) * SAMPLES_PER_PART,
            call,
            found -> sample.add(Database.decode(found.getKey())));
    Collections.sort(sample);
    return sample.size() < parts
        ? sample
        : IntStream.range(1, parts)
            .mapToObj(part -> sample.get((int) ((long) part * sample.size() / parts)))
            .toList();
  }
}
