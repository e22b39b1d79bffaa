package dev.kindred.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.inject.Guice;
import com.zaxxer.hikari.HikariDataSource;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.StoreUrl;
import dev.kindred.testing.FaultProxy;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs, pools, rights and passwords. */
class OpeningTest extends OnServer {
  private static final String PASSWORD = "hunter2";

  private HikariDataSource pool() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl("jdbc:postgresql://" + SERVER.hostAndPort() + "/postgres?user=postgres");
    return pool;
  }

  /** A role with a password and no rights, which is named after the schema. */
  private String urlOfNewRole(String password) {
    storage.sql("CREATE ROLE %s LOGIN PASSWORD '%s+@'".formatted(storage.schema, PASSWORD));
    return "postgresql://%s:%s@%s/postgres?schema=%1$s"
        .formatted(storage.schema, password, SERVER.hostAndPort());
  }

  private static String trace(Throwable error) {
    StringWriter text = new StringWriter();
    error.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  @Test
  void theApplicationsPoolIsUsedAsItIsAndStaysOpen() throws SQLException {
    try (HikariDataSource dataSource = pool()) {
      dataSource.setMaximumPoolSize(1);
      dataSource.setAutoCommit(false);
      dataSource.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
      // doc:start postgresql-data-source
      try (Store store = Store.open(new PostgresqlBackend(dataSource), SCHEMA)) {
        store.applySchema();
        store.put(order(1, 5));
      }
      // doc:end
      try (Store store =
          Guice.createInjector(new PostgresqlModule(dataSource, SCHEMA)).getInstance(Store.class)) {
        // The driver prepares a statement on the server after five uses, and gets binary rows.
        for (int i = 0; i < 8; i++) {
          store.transact(tx -> tx.put(tx.get(key(1)).orElseThrow()));
          assertThat(store.list(OPEN)).containsExactly(order(1, 5));
        }
      }
      try (Connection connection = dataSource.getConnection()) {
        assertThat(connection.getAutoCommit()).isFalse();
        assertThat(connection.getNetworkTimeout()).isZero();
      }
    } finally {
      storage.sql("DROP SCHEMA IF EXISTS kindred CASCADE");
    }
  }

  @Test
  void aConnectionThatNoLongerTakesWritesIsReplaced() throws SQLException {
    try (HikariDataSource pool = pool()) {
      pool.setMaximumPoolSize(1);
      Store store = open(new PostgresqlBackend(pool, storage.schema), SCHEMA);
      try (Connection connection = pool.getConnection();
          Statement sql = connection.createStatement()) {
        sql.execute("SET default_transaction_read_only = on");
      }
      store.put(order(1, 1));
      assertThat(store.list(OPEN)).containsExactly(order(1, 1));
    }
  }

  @Test
  void aConnectionInsideTheApplicationsTransactionIsRefused() throws SQLException {
    Connection connection = storage.connect();
    connection.setAutoCommit(false);
    try (Statement sql = connection.createStatement()) {
      sql.execute("SELECT 1");
    }
    DataSource source =
        (DataSource)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) -> connection);
    assertThatThrownBy(() -> open(new PostgresqlBackend(source, storage.schema), SCHEMA))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("inside a transaction");
  }

  @Test
  void aStoreThatWasNeverCreatedSaysHowToCreateIt() {
    try (Store store = Store.open(storage.url(), SCHEMA)) {
      assertThatThrownBy(() -> store.get(key(1))).hasMessageContaining("applySchema()");
      assertThatThrownBy(() -> store.put(order(1, 1))).hasMessageContaining("applySchema()");
    }
  }

  @Test
  void anotherApplicationsTableIsLeftAlone() {
    storage.sql("CREATE SCHEMA " + storage.schema + "; CREATE TABLE entities AS SELECT 7");
    assertThatThrownBy(() -> open(storage.url())).hasMessageContaining("a schema of its own");
    assertThat(storage.sql("TABLE entities")).containsExactly("7");
  }

  @Test
  void aRoleNeedsNoMoreThanRightsOnTablesThatADbaMade() {
    String url = urlOfNewRole(PASSWORD + "+%40");
    storage.sql("CREATE SCHEMA " + storage.schema + ";" + PostgresqlBackend.ddl(storage.schema));
    storage.sql(
        "GRANT USAGE ON SCHEMA %s TO %<s; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %<s TO %<s"
            .formatted(storage.schema));
    Store store = open(url);
    store.put(order(1, 1));
    assertThat(store.list(OPEN)).containsExactly(order(1, 1));
  }

  @Test
  void aWrongPasswordFailsAtOnceAndIsNeitherShownNorLogged() {
    String url = urlOfNewRole(PASSWORD);
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
    handler.setLevel(Level.ALL);
    Logger driver = Logger.getLogger("org.postgresql");
    driver.setLevel(Level.ALL);
    driver.addHandler(handler);
    try {
      Throwable error = catchThrowable(() -> open(url));
      assertThat(error).isExactlyInstanceOf(StoreException.class).hasMessageContaining("28P01");
      handler.flush();
      assertThat(trace(error) + log.toString(UTF_8))
          .contains("Connecting with URL")
          .doesNotContain(PASSWORD);
    } finally {
      driver.removeHandler(handler);
      driver.setLevel(null);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " postgresql://u:hunter2@127.0.0.1:1/d",
        "jdbc:postgresql://127.0.0.1:1/d?password=hunter2",
        "postgresql://127.0.0.1:1/d?password=hunter2\n",
        "postgresql://127.0.0.1:1/d?password=a&hunter2",
        "postgresql://127.0.0.1:1/d?password=hunter2%",
        "postgresql://u:a?hunter2@127.0.0.1:1/d?sslmode=require",
        "postgresql://u:a/hunter2@127.0.0.1:1/d",
        "postgresql://u:%hunter2@127.0.0.1:1/d",
        "postgresql://u:hunter2@127.0.0.1:99999/d",
        "postgresql://u:hunter2@127.0.0.1:1",
        "postgresql://u:hunter2@127.0.0.1:1/d?schema=a%22b",
        "postgresql://u:hunter2@127.0.0.1:1/d?connections=1",
        "postgresql://u:hunter2@127.0.0.1:1/d?sslmode=strict",
        "postgresql://u:hunter2@127.0.0.1:1/d?prepareThreshold=x",
        "postgresql://u:hunter2@127.0.0.1:1/d?pasword=hunter2"
      })
  void aBadUrlIsRefusedWithoutItsPassword(String url) {
    Throwable error = catchThrowable(() -> Backend.open(url).close());
    assertThat(error).isInstanceOf(InvalidInputException.class);
    assertThat(trace(error)).doesNotContain(PASSWORD);
  }

  @Test
  void aUrlIsShownWithoutItsPasswords() {
    String url = "postgresql://u:hunter2@h:1,i:2/d?password=hunter2&sslpassword=hunter2&schema=s";
    assertThat(StoreUrl.withoutSecrets(url)).isEqualTo("postgresql://u@h:1,i:2/d?schema=s");
    assertThat(StoreUrl.parse(url).toString()).doesNotContain(PASSWORD);
  }

  @Test
  void aRefusalByTheServerShowsNoValues() {
    Store store = open(storage.url());
    storage.sql("ALTER TABLE entities ADD CHECK (body -> 'card' IS NULL)");
    Throwable error =
        catchThrowable(() -> store.put(Entity.builder(key(1)).set("card", PASSWORD).build()));
    assertThat(trace(error)).contains("23514").doesNotContain(PASSWORD);
  }

  @Test
  void aServerThatIsDownEndsTheCallAtItsTimeout() {
    FaultProxy closed = storage.proxy();
    closed.close();
    StoreOptions hasty = StoreOptions.defaults().timeout(Duration.ofMillis(400));
    try (Store store = Store.open(storage.url(closed.hostAndPort()), SCHEMA, hasty)) {
      assertThatThrownBy(store::applySchema).isInstanceOf(UnavailableException.class);
      assertThatThrownBy(() -> store.put(order(1, 1))).isInstanceOf(UnavailableException.class);
    }
  }
}
