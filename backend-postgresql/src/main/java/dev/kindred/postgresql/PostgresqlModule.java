package dev.kindred.postgresql;

import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.StoreModule;
import javax.sql.DataSource;

/**
 * Binds a {@link Store} on the application's own pool. For a URL, use {@link StoreModule#forUrl}.
 */
public final class PostgresqlModule extends StoreModule {
  private final DataSource source;
  private final String sqlSchema;

  /** A store in the SQL schema {@value PostgresqlBackend#DEFAULT_SCHEMA}. */
  public PostgresqlModule(DataSource source, Schema schema) {
    this(source, PostgresqlBackend.DEFAULT_SCHEMA, schema);
  }

  public PostgresqlModule(DataSource source, String sqlSchema, Schema schema) {
    super(schema);
    this.source = source;
    this.sqlSchema = sqlSchema;
  }

  @Override
  public Backend openBackend() {
    return new PostgresqlBackend(source, sqlSchema);
  }
}
