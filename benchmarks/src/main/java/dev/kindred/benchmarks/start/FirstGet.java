package dev.kindred.benchmarks.start;

import static com.googlecode.objectify.ObjectifyService.ofy;

import com.googlecode.objectify.ObjectifyService;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.datastore.Peer;
import dev.kindred.benchmarks.dynamodb.LocalClient;
import dev.kindred.benchmarks.orders.Order;
import dev.kindred.benchmarks.orders.OrderBean;
import dev.kindred.benchmarks.peers.Orders;
import dev.kindred.benchmarks.peers.ScalarDb;
import dev.kindred.benchmarks.peers.ScalarDbOrders;
import dev.kindred.benchmarks.peers.XodusOrders;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * Programs that open a store, get one order as an object, print whether it was there, and halt.
 * Each takes the store's address, and with a second argument first creates the store and the order.
 * Each is a class of its own, so that it loads no other library.
 */
final class FirstGet {
  private static final long ID = 7;

  private FirstGet() {}

  /** Leaves closing out, which some libraries take long over. */
  private static void end(boolean found) {
    System.out.println(found);
    Runtime.getRuntime().halt(found ? 0 : 1);
  }

  static final class Kindred {
    public static void main(String[] args) {
      Store store = Store.open(args[0], Schema.of());
      Repository<Order> orders = store.repository(Order.class);
      if (args.length > 1) {
        store.applySchema();
        orders.put(Order.sample(ID));
      }
      end(orders.findById(ID).isPresent());
    }
  }

  static final class Objectify {
    public static void main(String[] args) {
      ObjectifyService.init(Peer.objectify("peer", Integer.parseInt(args[0])));
      ObjectifyService.register(OrderBean.class);
      ObjectifyService.begin();
      if (args.length > 1) {
        ofy().save().entity(OrderBean.of(Order.sample(ID))).now();
      }
      end(ofy().load().type(OrderBean.class).id(ID).now() != null);
    }
  }

  static final class Enhanced {
    public static void main(String[] args) {
      DynamoDbClient client = LocalClient.on(Integer.parseInt(args[0]));
      DynamoDbTable<OrderBean> orders =
          DynamoDbEnhancedClient.builder()
              .dynamoDbClient(client)
              .build()
              .table("orders", TableSchema.fromBean(OrderBean.class));
      if (args.length > 1) {
        orders.createTable();
        client.waiter().waitUntilTableExists(request -> request.tableName("orders"));
        orders.putItem(OrderBean.of(Order.sample(ID)));
      }
      end(
          orders.getItem(
                  software.amazon.awssdk.enhanced.dynamodb.Key.builder().partitionValue(ID).build())
              != null);
    }
  }

  static final class Jdbc {
    public static void main(String[] args) throws Exception {
      try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + args[0]);
          Statement sql = database.createStatement()) {
        if (args.length > 1) {
          sql.execute("PRAGMA journal_mode = WAL");
          sql.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT)");
          sql.execute("INSERT INTO orders VALUES (7, 'Ring twice')");
        }
        ResultSet row = sql.executeQuery("SELECT note FROM orders WHERE id = 7");
        end(row.next() && row.getString(1) != null);
      }
    }
  }

  static final class Scalar {
    public static void main(String[] args) throws Exception {
      Path folder = Path.of(args[0]);
      use(
          new ScalarDbOrders(
              args.length > 1
                  ? ScalarDb.JDBC.open(folder, ScalarDbOrders.TABLE, ScalarDbOrders.COLUMNS)
                  : ScalarDb.JDBC.reopen(folder)),
          args);
    }
  }

  static final class Xodus {
    public static void main(String[] args) throws Exception {
      use(new XodusOrders(Path.of(args[0])), args);
    }
  }

  private static void use(Orders orders, String[] args) throws Exception {
    var order = new dev.kindred.benchmarks.peers.Order("ann", "7", "open", 1, "Ring twice");
    if (args.length > 1) {
      orders.put(order);
    }
    end(orders.get(order).total() == 1);
  }
}
