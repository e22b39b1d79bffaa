package dev.kindred.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.postgresql.ds.PGSimpleDataSource;

/** Opens {@code postgresql://HOST:PORT/DATABASE?user=U}, with a pool of its own. */
public final class PostgresqlProvider implements BackendProvider {
  private static final String HOST = "(?:[\\w.-]+|\\[[0-9A-Fa-f:]+])(?::[0-9]{1,5})?";

  private static final Pattern LOCATION =
      Pattern.compile(
          "(?:(?<user>[^:/@]+)(?::(?<password>[^/]*))?@)?(?<hosts>%s(?:,%s)*)/(?<database>[^/@]+)"
              .formatted(HOST, HOST));

  private static final String SSL_MODES = "disable|allow|prefer|require|verify-ca|verify-full";

  /** The parameters that pgjdbc is given as they are. It would log an sslpassword. */
  private static final List<String> DRIVER =
      List.of(
          "user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey", "prepareThreshold");

  @Override
  public String scheme() {
    return "postgresql";
  }

  @Override
  public Backend open(StoreUrl url) {
    Matcher location = LOCATION.matcher(url.location());
    if (!location.matches()) {
      throw url.malformed(
          "expected postgresql://HOST:PORT/DATABASE?user=U, with % escapes for signs in a password");
    }
    url.allowOnly(
        Stream.concat(Stream.of("schema", "connections"), DRIVER.stream()).toArray(String[]::new));
    String schema = url.parameter("schema").orElse(PostgresqlBackend.DEFAULT_SCHEMA);
    Tables.quoted(schema);
    String connections = url.parameter("connections").orElse("16");
    if (!connections.matches("[2-9]|[1-9][0-9]{1,2}")) {
      throw url.malformed("connections must be from 2 to 999");
    }

    if (!url.parameter("sslmode").orElse("prefer").matches(SSL_MODES)) {
      throw url.malformed("sslmode must be one of " + SSL_MODES);
    }
    if (!url.parameter("prepareThreshold").orElse("0").matches("[0-9]{1,4}")) {
      throw url.malformed("prepareThreshold must be from 0 to 9999");
    }

    HikariConfig config = new HikariConfig();
    config.setDataSource(driver(url, location));
    config.setPoolName("kindred-" + schema);
    config.setMaximumPoolSize(Integer.parseInt(connections));
    config.setMinimumIdle(0);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(10_000);
    config.setValidationTimeout(1_000);
    HikariDataSource pool = new HikariDataSource(config);
    return new PostgresqlBackend(new Database(pool, schema, null), pool::close);
  }

  private static PGSimpleDataSource driver(StoreUrl url, Matcher location) {
    PGSimpleDataSource driver = new PGSimpleDataSource();
    try {
      driver.setURL("jdbc:postgresql://" + location.group("hosts") + "/");
      driver.setDatabaseName(decode(location.group("database")));
      driver.setApplicationName("kindred");
      driver.setTargetServerType("primary");
      driver.setTcpKeepAlive(true);
      // Details can quote a row. A named statement is session state, which a pooler may not keep.
      driver.setLogServerErrorDetail(false);
      driver.setPrepareThreshold(0);
      driver.setPassword(System.getenv("PGPASSWORD"));
      for (String name : List.of("user", "password")) {
        if (location.group(name) != null) {
          driver.setProperty(name, decode(location.group(name)));
        }
      }
      for (String name : DRIVER) {
        if (url.parameters().containsKey(name)) {
          driver.setProperty(name, url.parameters().get(name));
        }
      }
      return driver;
    } catch (SQLException | IllegalArgumentException e) {
      // The cause is left out, as it can quote the password.
      throw url.malformed("a port is out of range, or a % escape is broken");
    }
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
