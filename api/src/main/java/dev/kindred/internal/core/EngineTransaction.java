package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Transaction;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transaction, with what repositories need beyond its verbs. */
public interface EngineTransaction extends Transaction {
  /**
   * Puts what a function makes of the entity under a key, or of null. The read is put off, so that
   * many share one request: the function runs when the body reads the key, writes it again or ends.
   *
   * @param draft stands in until then, and has the key
   */
  Key merge(Entity draft, Function<@Nullable Entity, Entity> over);

  /** The entity that has a value of a unique index on one property, as this transaction sees it. */
  Optional<Entity> findUnique(Index index, String namespace, Object value);
}
