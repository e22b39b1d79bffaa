package dev.kindred.benchmarks.peers;

import com.scalar.db.api.DistributedTransactionAdmin;
import com.scalar.db.api.DistributedTransactionManager;
import com.scalar.db.api.TableMetadata;
import com.scalar.db.exception.storage.ExecutionException;
import com.scalar.db.service.TransactionFactory;
import dev.kindred.benchmarks.TempFolder;
import java.util.Properties;

/** ScalarDB over JDBC, under either transaction manager. */
public enum ScalarDb {
  /** Its default and portable protocol, allowed to commit in one phase where the database can. */
  CONSENSUS_COMMIT("consensus-commit"),
  /** The database's own transactions, which only its JDBC storage offers. */
  JDBC("jdbc");

  public static final String NAMESPACE = "bench";

  private final String manager;

  ScalarDb(String manager) {
    this.manager = manager;
  }

  /** Creates a SQLite file with one table, which is as durable as Kindred's. */
  public DistributedTransactionManager open(TempFolder folder, String table, TableMetadata columns)
      throws ExecutionException {
    String url = "jdbc:sqlite:%s?busy_timeout=10000&journal_mode=WAL&synchronous=FULL";
    return open(url.formatted(folder.file(manager)), NAMESPACE, table, columns);
  }

  /** Creates a namespace with one table. */
  public DistributedTransactionManager open(
      String jdbcUrl, String namespace, String table, TableMetadata columns)
      throws ExecutionException {
    Properties settings = new Properties();
    settings.setProperty("scalar.db.storage", "jdbc");
    settings.setProperty("scalar.db.contact_points", jdbcUrl);
    settings.setProperty("scalar.db.transaction_manager", manager);
    settings.setProperty("scalar.db.consensus_commit.one_phase_commit.enabled", "true");
    settings.setProperty("scalar.db.cross_partition_scan.enabled", "true");
    settings.setProperty("scalar.db.cross_partition_scan.filtering.enabled", "true");
    settings.setProperty("scalar.db.cross_partition_scan.ordering.enabled", "true");
    TransactionFactory factory = TransactionFactory.create(settings);
    try (DistributedTransactionAdmin admin = factory.getTransactionAdmin()) {
      admin.createCoordinatorTables();
      admin.createNamespace(namespace);
      admin.createTable(namespace, table, columns);
    }
    return factory.getTransactionManager();
  }

  @Override
  public String toString() {
    return "ScalarDB, " + manager;
  }
}
