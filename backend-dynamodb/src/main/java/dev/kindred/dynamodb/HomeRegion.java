package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.SystemKeys;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;

/**
 * Keeps the writes to a global table in one region, since no condition or transaction holds across
 * replicas. The catalog's item names that region, so each process learns it with the catalog, and
 * of a change within the catalog's lease. Thread-safe.
 */
final class HomeRegion {
  private static final String HOME = "_home";

  private final Table table;

  /** Null if the client does not say. */
  private final @Nullable String here;

  private volatile @Nullable String home;

  /** A home that holds no replica, as when the table was restored from that region's backup. */
  private volatile @Nullable String left;

  HomeRegion(Table table, DynamoDbClient client) {
    this.table = table;
    this.here =
        Clients.configuration(client)
            .map(configuration -> configuration.region())
            .map(Region::id)
            .orElse(null);
  }

  /** Takes note of the catalog's item, as it was just read. */
  void see(Item catalog) {
    home = catalog.text(HOME);
  }

  /** Adds this region to a catalog's item that is about to be stored. */
  void stamp(Item catalog) {
    String region = here == null ? home : here;
    if (region != null) {
      catalog.attributes().put(HOME, createS(region));
    }
  }

  /** Throws if the table is a replica of one that is written in another region. */
  void requireHere(Call call) {
    String region = home;
    if (here == null || region == null || region.equals(here) || region.equals(left)) {
      return;
    }
    TableDescription found = TableSetup.describe(table, call);
    if (found != null
        && found.replicas().stream().anyMatch(replica -> region.equals(replica.regionName()))) {
      throw new StoreException(
          "Table "
              + table.name()
              + " is a global table that is written in "
              + region
              + ", and writes in "
              + here
              + " too would lose data. Write there; or, to fail over, call DynamoDbBackend.makeHome() here.");
    }
    left = region;
  }

  /** The new version fails any change of the catalog that is under way, which would undo this. */
  void moveHere(Call call) {
    if (here == null) {
      throw new StoreException(
          "The DynamoDB client of table " + table.name() + " does not tell its region");
    }
    AttributeValue region = createS(here);
    see(
        table.update(
            Addresses.entity(SystemKeys.CATALOG, Addresses.SHARDS),
            update ->
                "SET "
                    + update.startsWith(Item.VERSION, String.valueOf(Nonces.FORMAT)).name(HOME)
                    + " = "
                    + update.value(region)
                    + ", "
                    + update.name(Item.VERSION)
                    + " = "
                    + update.value(createS(Nonces.next())),
            call));
  }
}
