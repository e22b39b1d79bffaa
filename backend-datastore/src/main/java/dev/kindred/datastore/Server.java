package dev.kindred.datastore;

import com.google.datastore.v1.Key.PathElement;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import java.util.Set;

/**
 * The points at which servers that speak Datastore's protocol differ. The defaults are the
 * service's, and {@link Departures} has all the departures.
 */
interface Server {
  Server SERVICE = new Server() {};

  /** Whether a lookup can begin a transaction, which saves a request. */
  default boolean beginsInLookup() {
    return true;
  }

  /** Whether a write with a property mask leaves the other properties alone. */
  default boolean honoursMasks() {
    return true;
  }

  /** Whether a read at a past time sees that time. */
  default boolean readsThePast() {
    return true;
  }

  default boolean aggregates() {
    return true;
  }

  /**
   * Whether a query can sort and bound a list that it also has an equality on. The service's
   * documentation says that it ignores such a sort.
   */
  default boolean sortsByFixedProperty() {
    return false;
  }

  /** Whether going on from the native cursor of an entity with several entries can skip others. */
  default boolean skipsAfterLists() {
    return false;
  }

  /** Whether the key may stand elsewhere in the server's order than in Kindred's. */
  default boolean misplaces(Key key) {
    return false;
  }

  /** Called before an entity is stored in a namespace. */
  default void beforeWriting(Rpc rpc, String namespace, Call call) throws RpcFailure {}

  /** Undoes {@link #beforeWriting}, for a namespace that is empty and is never used again. */
  default void afterEmptying(Rpc rpc, String namespace, Call call) throws RpcFailure {}

  default Set<String> namespaces(Rpc rpc, Call call) {
    // The default namespace has an id, so its name reads as empty.
    return Kinds.names(
        new Pager(rpc, "", Queries.keysOf("__namespace__")), PathElement::getName, call);
  }

  default Set<String> kinds(Rpc rpc, String namespace, Call call) {
    return Kinds.names(
        new Pager(rpc, namespace, Queries.keysOf("__kind__")), PathElement::getName, call);
  }
}
