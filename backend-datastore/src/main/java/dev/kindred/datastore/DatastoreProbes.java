package dev.kindred.datastore;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.ExplainMetrics;
import com.google.datastore.v1.Filter;
import com.google.datastore.v1.PropertyFilter.Operator;
import com.google.datastore.v1.Query;
import com.google.datastore.v1.Value;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Sandbox;
import dev.kindred.spi.support.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The probes of {@code kindred check} that need Datastore's own requests. */
record DatastoreProbes(Rpc rpc) {
  /** So many small ones are well within Kindred's limit, and past Datastore's by its formula. */
  private static final int EMBEDDED_ENTITIES = 26_000;

  List<Probe> all() {
    return List.of(
        Probe.question("server", "Whether this is Google's service", this::server),
        Probe.question(
            "masked-lookup",
            "Whether a lookup of keys alone, in a new transaction, gives their versions",
            box -> RpcFailure.reading(() -> maskedLookup(box))),
        Probe.of(
            "mixed-order",
            "Timestamps sort among longs, and bytes among strings",
            "A sort on a property that holds both can fail or misplace entities. Declare its type.",
            this::mixedOrder),
        Probe.question(
            "list-range",
            "Whether a query can sort and bound a list that it has an equality on",
            this::listRange),
        Probe.question(
            "embedded-size",
            "Whether each embedded entity counts 32 bytes towards the limit on size",
            this::embeddedSize),
        Probe.question(
            "past-kinds",
            "Whether a snapshot lists a kind that has been emptied since",
            box -> RpcFailure.reading(() -> pastKinds(box))),
        Probe.question("billing", "Whether a query without results is billed", this::billing));
  }

  private Finding server(Sandbox box) {
    return Finding.learned(
        RpcFailure.reading(() -> rpc.server(box.call())) == Server.SERVICE
            ? "It is."
            : "It is an emulator or a proxy, so Kindred avoids some requests that it sends to the service.");
  }

  private Finding maskedLookup(Sandbox box) throws RpcFailure {
    Key key = box.key("masked");
    box.put(Entity.builder(key).set("value", 1).build());
    try (Checks checks = new Checks(rpc, box.call())) {
      checks.begin(Rpc.READ_WRITE);
      return Finding.learned(
          checks.maskedLookup(List.of(key)).isPresent()
              ? "It does."
              : "It does not, so a transaction with a key that it only reads takes one more request.");
    }
  }

  private Finding mixedOrder(Sandbox box) {
    List<Object> values =
        List.of(1L, Instant.EPOCH.plusNanos(2_000), 3L, "a", Blob.of(new byte[] {'b'}), "c");
    // The keys run the other way, so that a server which ignores the sort fails too.
    List<Entity> entities =
        IntStream.range(0, values.size())
            .mapToObj(
                i -> Entity.builder(box.key("mixed" + (9 - i))).set("mixed", values.get(i)).build())
            .toList();
    box.putAll(entities);
    return Finding.heldIf(
        sorted(box, "mixed", List.of()).equals(entities.stream().map(Entity::key).toList()),
        "They came in another order.");
  }

  private Finding listRange(Sandbox box) {
    box.put(Entity.builder(box.key("list")).set("tags", List.of("a", "z")).build());
    List<Filter> filters =
        List.of(tags(Operator.EQUAL, "a"), tags(Operator.GREATER_THAN_OR_EQUAL, "m"));
    try {
      return Finding.learned(
          sorted(box, "tags", filters).isEmpty()
              ? "It cannot, so Kindred is right to read all that meet the equality."
              : "It can bound one. Kindred's results are right either way.");
    } catch (IndexNotReadyException | InvalidInputException e) {
      return Finding.untested(
          "The server takes no such query without an index for it. Kindred does not rely on it.");
    }
  }

  private static Filter tags(Operator operator, String value) {
    return Queries.filter("tags", operator, Value.newBuilder().setStringValue(value).build());
  }

  private List<Key> sorted(Sandbox box, String property, List<Filter> filters) {
    Query.Builder query =
        Queries.of(box.kind().kind(), filters).addOrder(Queries.order(new Sort(property, false)));
    List<Key> keys = new ArrayList<>();
    new Pager(rpc, box.namespace(), query)
        .forEach(
            Pager.LARGEST_BATCH, box.call(), found -> keys.add(Database.decode(found.getKey())));
    return keys;
  }

  private Finding embeddedSize(Sandbox box) {
    List<Entity> list =
        Collections.nCopies(EMBEDDED_ENTITIES, Entity.embedded().set("x", 1).build());
    Entity large = Entity.builder(box.key("embedded")).setUnindexed("list", list).build();
    // The backend would refuse it unsent.
    CommitRequest.Builder request = CommitRequest.newBuilder();
    request.addMutationsBuilder().setUpsert(new EntityEncoder(rpc.database()).entity(large));
    String entity = Text.format("An entity with %,d of them was ", EMBEDDED_ENTITIES);
    try {
      RpcFailure.retrying(box.call(), () -> rpc.commit(request, box.call()));
      return Finding.learned(entity + "stored. Kindred keeps to the formula, and refuses it.");
    } catch (InvalidInputException e) {
      return Finding.learned(entity + "refused, as Kindred expects.");
    }
  }

  private Finding pastKinds(Sandbox box) throws RpcFailure {
    Server server = rpc.server(box.call());
    if (!server.readsThePast()) {
      return Finding.untested("There are no snapshots here.");
    }
    Key key = Key.of(box.spareKind().kind(), 1).inNamespace(box.namespace());
    box.put(Entity.builder(key).build());
    Rpc past = rpc.at(rpc.lookup(List.of(key), box.call()).getReadTime());
    box.deleteAll(List.of(key));
    boolean listed;
    try {
      listed = server.kinds(past, box.namespace(), box.call()).contains(key.kind());
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException refused) {
      listed = false;
    }
    return Finding.learned(
        listed
            ? "It did."
            : "It did not, so a backup misses a kind that is emptied just as it starts.");
  }

  /** Asks as an idle task worker does: for a range of one property, in order, and then by key. */
  private Finding billing(Sandbox box) {
    Value most = Value.newBuilder().setIntegerValue(0).build();
    Query query =
        Queries.of(
                box.kind().kind(),
                List.of(Queries.filter("absent", Operator.LESS_THAN_OR_EQUAL, most)))
            .addOrder(Queries.order(new Sort("absent", false)))
            .addOrder(Queries.order(new Sort(dev.kindred.Query.KEY, false)))
            .build();
    try {
      ExplainMetrics cost =
          RpcFailure.retrying(box.call(), () -> rpc.explain(box.namespace(), query, box.call()));
      if (cost.hasExecutionStats()) {
        return Finding.learned(
            "Reads billed: " + cost.getExecutionStats().getReadOperations() + ". Usage counts 1.");
      }
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException ignored) {
      // An emulator may refuse the question.
    }
    return Finding.untested("The server does not say what a query costs.");
  }

  void forget(Sandbox box) {
    RpcFailure.retrying(
        box.call(),
        () -> {
          rpc.server(box.call()).afterEmptying(rpc, box.namespace(), box.call());
          return box;
        });
  }
}
