package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.TransactionOptions;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.MappedResults;
import dev.kindred.spi.Call;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The record that a transaction with an idempotency key has committed: stored format 1. Each
 * attempt reads it first. If there is none, the {@link CommitPlan} adds it to the attempt's commit.
 */
final class Receipt {
  private static final String HASHED = "~hashed~";

  /** Such an id is scattered already, and so is spared the second read. */
  private static final Pattern RANDOM_UUID =
      Pattern.compile(
          "\\p{XDigit}{8}-\\p{XDigit}{4}-4\\p{XDigit}{3}-\\p{XDigit}{4}-\\p{XDigit}{12}");

  private final Scope scope;
  private final TransactionOptions options;
  private final List<Key> keys;

  private Receipt(Scope scope, TransactionOptions options, List<Key> keys) {
    this.scope = scope;
    this.options = options;
    this.keys = keys;
  }

  /** The receipt of one call; null if it has no idempotency key. */
  static @Nullable Receipt of(Scope scope, TransactionOptions options, Call call) {
    return options
        .idempotencyKey()
        .map(id -> new Receipt(scope, options, keys(id, scope, options, call)))
        .orElse(null);
  }

  /** Reads, as part of an attempt, the record that an earlier commit has left; null if none has. */
  @Nullable Entity find(Attempt attempt) {
    attempt.load(scope, keys);
    Instant now = scope.now();
    for (Key key : keys) {
      Entity stored = attempt.visible(key);
      // An expired one is replaced, under the version that was just read.
      if (stored != null && !Expiry.RECEIPTS.hasExpired(stored, now)) {
        return stored;
      } else if (!key.equals(keys.get(0))) {
        attempt.forget(key); // No transaction writes it, so the commit need not check it.
      }
    }
    return null;
  }

  /**
   * Where a transaction's receipt may be. It is written under the first key.
   *
   * <p>The caller's text is hashed, as ids that rise with time would make a hot spot. The first
   * release did not hash it, so a store that began with that release keeps the plain text for good:
   * two processes must never write one receipt under two keys. A restore or a copy can bring in
   * receipts of the other form, so both are read.
   */
  private static List<Key> keys(String id, Scope scope, TransactionOptions options, Call call) {
    options.scope().ifPresent(scope::admitNamespace);
    String namespace =
        options.isScopedToStore()
            ? ""
            : options.scope().orElse(Objects.requireNonNullElse(scope.tenant(), ""));
    String digest = Text.digest(id);
    if (!namespace.isEmpty()) {
      return List.of(SystemKeys.of(namespace, SystemKeys.RECEIPT, digest));
    }
    Key plain = SystemKeys.receipt(id);
    if (!SystemKeys.tenantOf(plain).isEmpty() || id.startsWith(HASHED)) {
      throw new InvalidInputException(
          "The idempotency key starts as the stored names of other receipts do. Give it another prefix.");
    } else if (RANDOM_UUID.matcher(id).matches()) {
      return List.of(plain);
    }
    Key hashed = SystemKeys.receipt(HASHED + digest);
    return scope.lease().current(call).catalog().wasReleased()
        ? List.of(plain, hashed)
        : List.of(hashed, plain);
  }

  /**
   * Refuses a key that two tenants could share by mistake, so that one would be given the other's
   * result.
   */
  private void requireScope(Collection<Key> written) {
    if (scope.tenant() != null || options.scope().isPresent() || options.isScopedToStore()) {
      return;
    }
    for (Key key : written) {
      String namespace = SystemKeys.tenantOf(key);
      if (!namespace.isEmpty()) {
        throw new InvalidInputException(
            "The transaction writes in the namespace "
                + Text.quote(namespace)
                + ", but its idempotency key has no scope, so another tenant's call could be taken for a repeat of it. Run it on store.inNamespace(...), or add scopedTo(namespace) or scopedToStore() to its options. Nothing was written.");
      }
    }
  }

  /** The record for an attempt whose body has returned the result. */
  Entity create(Attempt attempt, @Nullable Object result) {
    requireScope(attempt.writes().keySet());
    Key key = keys.get(0);
    Set<Key> touched = attempt.keys();
    Instant now = scope.now();
    MappedResults objects = scope.classes().results();
    Class<?> mapped = result == null || isStorable(result) ? null : objects.classOf(result);
    if (mapped == null && !isStorable(result)) {
      throw new InvalidInputException(
          "With an idempotency key the result is stored, so it must be null or a Boolean, Long, Double, String, Blob, Instant, Key, GeoPoint,"
              + " Entity, record, object with an @Id or a List of those, not this "
              + requireNonNull(result).getClass().getName());
    }
    Entity.Builder receipt =
        SystemRecords.builder(key, 1)
            .setUnindexed("createdAt", now)
            .setUnindexed(
                "kinds",
                touched.stream()
                    .flatMap(each -> SystemKeys.ownerKind(each).stream())
                    .distinct()
                    .toList())
            .setUnindexed(
                "systemKinds",
                touched.stream()
                    .filter(each -> !each.equals(key) && SystemKeys.ownerKind(each).isEmpty())
                    .map(Key::kind)
                    .distinct()
                    .toList());
    options
        .receiptLifetime()
        .ifPresent(time -> receipt.setUnindexed(Expiry.RECEIPTS.property(), now.plus(time)));
    return mapped == null
        ? receipt.setUnindexed("result", result).build()
        : receipt
            .setUnindexed("result", objects.save(requireNonNull(result), mapped))
            .setUnindexed("resultClass", mapped.getName())
            .build();
  }

  /** Whether the value would come back as the same class. */
  private static boolean isStorable(@Nullable Object value) {
    try {
      return value instanceof Instant || Objects.equals(Values.normalize(value, "result"), value);
    } catch (InvalidInputException e) {
      return false;
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  <T extends @Nullable Object> T result(Entity receipt, @Nullable ClassLoader loader) {
    Object stored = SystemRecords.readable(receipt, 1).get("result");
    return (T)
        (receipt.get("resultClass") instanceof String type
            ? scope.classes().results().load(receipt.key(), stored, type, loader)
            : stored);
  }
}
