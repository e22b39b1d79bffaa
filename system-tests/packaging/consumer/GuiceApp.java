import com.google.inject.Guice;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.StoreModule;

/** Opens the store at a URL through Guice, and prints the result of a transaction and a query. */
class GuiceApp {
  public static void main(String[] arguments) {
    Schema schema = Schema.of(Index.on("Order").equalTo("status"));
    var injector = Guice.createInjector(StoreModule.forUrl(arguments[0], schema));
    try (Store store = injector.getInstance(Store.class)) {
      store.applySchema();
      Key key = store.put(Entity.builder(Key.of("Order", 1)).set("status", "open").build());
      store.transact(
          tx -> tx.put(tx.get(key).orElseThrow().toBuilder().set("status", "paid").build()));
      System.out.println(store.list(Query.of("Order").eq("status", "paid")));
    }
  }
}
