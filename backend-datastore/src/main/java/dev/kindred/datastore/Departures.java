package dev.kindred.datastore;

import com.google.common.collect.Sets;
import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.Key.PathElement;
import com.google.datastore.v1.Query;
import com.google.protobuf.Int32Value;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.SystemKeys;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** All that is done differently on a server that is not known to be the service. */
final class Departures {
  private Departures() {}

  /**
   * Asks the server for metadata. The Firestore emulator has none, and the Datastore emulator gives
   * no read time with it.
   */
  static Server identify(Rpc rpc, Call call) throws RpcFailure {
    Query one = Queries.keysOf("__namespace__").setLimit(Int32Value.of(1)).build();
    try {
      return rpc.query("", one, call).hasReadTime() ? new Unknown() : new OfDatastore();
    } catch (RpcFailure failure) {
      if (!failure.isInvalid()) {
        throw failure;
      }
      return new OfFirestore();
    }
  }

  /**
   * A later emulator, or a proxy of the service. It gets no request that either emulator gets
   * wrong.
   */
  private static final class Unknown implements Server {
    @Override
    public boolean beginsInLookup() {
      return false;
    }

    @Override
    public boolean honoursMasks() {
      return false;
    }

    @Override
    public boolean readsThePast() {
      return false;
    }

    @Override
    public boolean skipsAfterLists() {
      return true;
    }
  }

  private static final class OfDatastore implements Server {
    /** It ignores the mask, and so erases the other properties. */
    @Override
    public boolean honoursMasks() {
      return false;
    }

    /** It ignores the time. */
    @Override
    public boolean readsThePast() {
      return false;
    }

    @Override
    public boolean aggregates() {
      return false;
    }

    @Override
    public boolean sortsByFixedProperty() {
      return true;
    }

    @Override
    public boolean skipsAfterLists() {
      return true;
    }

    /** It sorts keys by UTF-16, which departs from UTF-8 between characters from U+D800 on. */
    @Override
    public boolean misplaces(Key key) {
      return key.path().stream()
          .anyMatch(step -> isHigh(step.kind()) || (step.hasName() && isHigh(step.name())));
    }

    private static boolean isHigh(String text) {
      return text.chars().anyMatch(character -> character >= Character.MIN_SURROGATE);
    }
  }

  /**
   * For want of metadata, each namespace is noted before it is first written, and all its keys are
   * read.
   */
  private static final class OfFirestore implements Server {
    private static final String NOTES = SystemKeys.NAMESPACE + ".emulator";
    private static final String NOTE = "Namespace";
    private static final Set<String> ALWAYS_READ = Set.of("", SystemKeys.NAMESPACE);

    private final Set<String> noted = ConcurrentHashMap.newKeySet();

    /** It never frees the locks of a transaction that a lookup began. */
    @Override
    public boolean beginsInLookup() {
      return false;
    }

    @Override
    public void beforeWriting(Rpc rpc, String namespace, Call call) throws RpcFailure {
      if (!ALWAYS_READ.contains(namespace) && !noted.contains(namespace)) {
        CommitRequest.Builder request = CommitRequest.newBuilder();
        request.addMutationsBuilder().getUpsertBuilder().setKey(note(rpc, namespace));
        rpc.commit(request, call);
        noted.add(namespace);
      }
    }

    @Override
    public void afterEmptying(Rpc rpc, String namespace, Call call) throws RpcFailure {
      CommitRequest.Builder request = CommitRequest.newBuilder();
      request.addMutationsBuilder().setDelete(note(rpc, namespace));
      rpc.commit(request, call);
    }

    private static com.google.datastore.v1.Key note(Rpc rpc, String namespace) {
      return rpc.database().encode(Key.of(NOTE, namespace).inNamespace(NOTES));
    }

    @Override
    public Set<String> namespaces(Rpc rpc, Call call) {
      return Sets.union(
          ALWAYS_READ,
          Kinds.names(new Pager(rpc, NOTES, Queries.keysOf(NOTE)), PathElement::getName, call));
    }

    @Override
    public Set<String> kinds(Rpc rpc, String namespace, Call call) {
      Query.Builder allKeys = Query.newBuilder().addProjection(Queries.KEYS_ONLY);
      return Kinds.names(new Pager(rpc, namespace, allKeys), PathElement::getKind, call);
    }
  }
}
