package dev.kindred.benchmarks.peers;

import com.scalar.db.api.DistributedTransactionAdmin;
import com.scalar.db.api.DistributedTransactionManager;
import com.scalar.db.api.TableMetadata;
import com.scalar.db.exception.storage.ExecutionException;
import com.scalar.db.service.TransactionFactory;
import java.nio.file.Path;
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
  public DistributedTransactionManager open(Path folder, String table, TableMetadata columns)
      throws ExecutionException {
    return open(sqlite(folder), NAMESPACE, table, columns);
  }

  /** Opens the SQLite file that was created in a folder. */
  public DistributedTransactionManager reopen(Path folder) {
    return factory(sqlite(folder)).getTransactionManager();
  }

  /** Creates a namespace with one table. */
  public DistributedTransactionManager open(
      String jdbcUrl, String namespace, String table, TableMetadata columns)
      throws ExecutionException {
    TransactionFactory factory = factory(jdbcUrl);
    try (DistributedTransactionAdmin admin = factory.getTransactionAdmin()) {
      admin.createCoordinatorTables();
      admin.createNamespace(namespace);
      admin.createTable(namespace, table, columns);
    }
    return factory.getTransactionManager();
  }

  private TransactionFactory factory(String jdbcUrl) {
    Properties settings = new Properties();
    settings.setProperty("scalar.db.storage", "jdbc");
    settings.setProperty("scalar.db.contact_points", jdbcUrl);
    settings.setProperty("scalar.db.transaction_manager", manager);
    settings.setProperty("scalar.db.consensus_commit.one_phase_commit.enabled", "true");
    settings.setProperty("scalar.db.cross_partition_scan.enabled", "true");
    settings.setProperty("scalar.db.cross_partition_scan.filtering.enabled", "true");
    settings.setProperty("scalar.db.cross_partition_scan.ordering.enabled", "true");
    return TransactionFactory.create(settings);
  }

  private String sqlite(Path folder) {
    return "jdbc:sqlite:"
        + folder.resolve(manager)
        + "?busy_timeout=10000&journal_mode=WAL&synchronous=FULL";
  }

  @Override
  public String toString() {
    return "ScalarDB, " + manager;
  }
}
