package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.ValueType;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import java.time.Instant;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * When the entities of one {@linkplain dev.kindred.Schema#expiring expiring} kind end.
 *
 * @param last no entity with a later instant expires. It is when the rule began to be dropped, so
 *     that what has expired can be deleted once and for all.
 */
public record Expiry(String property, Instant last) {
  /** That of the receipts which were given a lifetime. */
  public static final Expiry RECEIPTS = new Expiry("expiresAt", Instant.MAX);

  /** What the rules say of a kind; null if it does not expire. */
  public static @Nullable Expiry of(KindName kind, Collection<KindRule> rules) {
    for (KindRule rule : rules) {
      if (rule.type() == KindRule.Type.EXPIRY
          && rule.kind().equals(kind.kind())
          && !kind.namespace().equals(SystemKeys.NAMESPACE)) {
        return new Expiry(rule.name(), Instant.MAX);
      }
    }
    return null;
  }

  /** The instant from which an entity is absent; {@link Instant#MAX} if it has none. */
  public Instant endOf(Entity entity) {
    return Values.indexed(entity, property) instanceof Instant end && !end.isAfter(last)
        ? end
        : Instant.MAX;
  }

  public boolean hasExpired(Entity entity, Instant now) {
    return !endOf(entity).isAfter(now);
  }

  /** Refuses a value that looks like an end, such as seconds since 1970, and would be none. */
  public void check(Entity entity) {
    Object value = Values.indexed(entity, property);
    if (value != null && !(value instanceof Instant) && !Values.elements(value).isEmpty()) {
      throw new InvalidInputException(
          entity.key()
              + " expires by its property "
              + property
              + ", which holds a "
              + ValueType.of(value)
              + ". Store an Instant there, or null for an entity that never expires.");
    }
  }
}
