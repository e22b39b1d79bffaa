package dev.kindred.datastore;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.Key.PathElement;
import com.google.datastore.v1.Query;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Lists and splits kinds, through Datastore's metadata.
 *
 * <p>The Firestore emulator has no metadata queries. There, and only there, each namespace is noted
 * before it is first written, and its kinds are found by reading all its keys.
 */
final class Kinds {
  private static final String NOTES = SystemKeys.NAMESPACE + ".emulator";
  private static final String NOTE = "Namespace";
  private static final List<String> ALWAYS_READ = List.of("", SystemKeys.NAMESPACE);
  private static final int SAMPLES_PER_PART = 32;

  private final Rpc rpc;
  private final Server server;
  private final Set<String> noted = ConcurrentHashMap.newKeySet();

  Kinds(Rpc rpc, Server server) {
    this.rpc = rpc;
    this.server = server;
    noted.addAll(ALWAYS_READ);
  }

  void beforeWriting(Mutation mutation, Call call) throws RpcFailure {
    String namespace = mutation.key().namespace();
    if (mutation.stores() != null
        && !noted.contains(namespace)
        && server.isFirestoreEmulator(call)) {
      CommitRequest.Builder request =
          CommitRequest.newBuilder().setSingleUseTransaction(Rpc.READ_WRITE);
      request
          .addMutationsBuilder()
          .getUpsertBuilder()
          .setKey(rpc.database().encode(Key.of(NOTE, namespace).inNamespace(NOTES)));
      rpc.commit(request, call);
      noted.add(namespace);
    }
  }

  Set<KindName> list(Call call) throws RpcFailure {
    boolean metadata = !server.isFirestoreEmulator(call);
    List<String> namespaces = new ArrayList<>(metadata ? List.of() : ALWAYS_READ);
    // The default namespace has an id, so its name reads as empty.
    new Pager(rpc, metadata ? "" : NOTES, Queries.keysOf(metadata ? "__namespace__" : NOTE))
        .keys(Long.MAX_VALUE, call, key -> namespaces.add(leaf(key).getName()));
    Set<KindName> kinds = new HashSet<>();
    for (String namespace : namespaces) {
      Query.Builder query =
          metadata
              ? Queries.keysOf("__kind__")
              : Query.newBuilder().addProjection(Queries.KEYS_ONLY);
      new Pager(rpc, namespace, query)
          .keys(
              Long.MAX_VALUE,
              call,
              key ->
                  kinds.add(
                      new KindName(
                          namespace, metadata ? leaf(key).getName() : leaf(key).getKind())));
    }
    // Statistics and the like, which belong to the server.
    kinds.removeIf(kind -> kind.kind().matches("(?s)__.*__"));
    return kinds;
  }

  /** Datastore marks a random sample of entities, whose keys cut a kind evenly. */
  List<Key> split(KindName kind, int parts, Call call) throws RpcFailure {
    List<Key> sample = new ArrayList<>();
    Query.Builder query =
        Queries.keysOf(kind.kind()).addOrder(Queries.order(new Sort("__scatter__", false)));
    new Pager(rpc, kind.namespace(), query)
        .keys((parts - 1L) * SAMPLES_PER_PART, call, key -> sample.add(Database.decode(key)));
    Collections.sort(sample);
    return sample.size() < parts
        ? sample
        : IntStream.range(1, parts)
            .mapToObj(part -> sample.get((int) ((long) part * sample.size() / parts)))
            .toList();
  }

  private static PathElement leaf(com.google.datastore.v1.Key key) {
    return key.getPath(key.getPathCount() - 1);
  }
}
