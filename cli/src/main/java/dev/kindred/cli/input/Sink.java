package dev.kindred.cli.input;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.cli.files.Origin;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes what readers find in files. */
public interface Sink {
  /** Says where the next rows come from. */
  default void from(Origin origin) {}

  /**
   * One row. Making its entity throws a {@link StoreException} if the row is bad, and gives null if
   * the row is to be left out.
   *
   * @param source the row as the file has it, for {@link JsonTree#text}
   */
  void row(long place, @Nullable Object source, Supplier<@Nullable Entity> entity);

  /** A row that says that an entity is gone. */
  default void deletion(long place, @Nullable Object source, Supplier<@Nullable Key> key) {}

  /** Says that the next rows replace earlier ones with their keys, instead of repeating them. */
  default void supersede() {}

  /** Says that so many more rows are known to come. */
  default void expect(long rows) {}

  /** Says that a first pass has looked at one more row. */
  default void surveyed() {}

  /** Tells the user how something was read. */
  void note(String message);
}
