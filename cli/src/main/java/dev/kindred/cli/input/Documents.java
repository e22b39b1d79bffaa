package dev.kindred.cli.input;

import java.io.IOException;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file of rows that are trees: JSON, DynamoDB JSON, Ion or YAML. */
interface Documents {
  /** Takes the rows of a file. */
  interface Visitor {
    /**
     * One row, as the file has it.
     *
     * @param kind the kind that the file gives this row, if any
     */
    void row(long line, @Nullable String kind, @Nullable Object tree);
  }

  /**
   * What a file says about all its rows.
   *
   * @param dsio how times are read, if the file is dsio's
   */
  record Scheme(
      @Nullable String kind,
      @Nullable String namespace,
      @Nullable String key,
      @Nullable ZoneId zone,
      @Nullable DsioTimes dsio,
      Map<String, Declared> types,
      Map<?, ?> defaults) {
    static final Scheme NONE = new Scheme(null, null, null, null, null, Map.of(), Map.of());
  }

  void forEach(Visitor visitor) throws IOException;

  /** A row without its format's wrapping. It throws a {@link StoreException} if the row is bad. */
  default @Nullable Object plain(@Nullable Object tree) {
    return DynamoItems.unwrap(tree);
  }

  default Scheme scheme() throws IOException {
    return Scheme.NONE;
  }
}
