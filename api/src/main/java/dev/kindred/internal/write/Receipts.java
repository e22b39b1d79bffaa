package dev.kindred.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.TransactionOptions;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.MappedResults;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Expiry;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The record that a transaction with an idempotency key has committed: stored format 1. */
final class Receipts {
  private Receipts() {}

  /**
   * The key of a transaction's receipt; null if it has no idempotency key. In a namespace's scope
   * the caller's text is hashed, as ids that rise with time would make a hot spot.
   */
  static @Nullable Key key(Scope scope, TransactionOptions options) {
    String id = options.idempotencyKey().orElse(null);
    if (id == null) {
      return null;
    }
    options.scope().ifPresent(scope::admitNamespace);
    String namespace =
        options.isScopedToStore()
            ? ""
            : options.scope().orElse(Objects.requireNonNullElse(scope.tenant(), ""));
    if (namespace.isEmpty() && !SystemKeys.tenantOf(SystemKeys.receipt(id)).isEmpty()) {
      throw new InvalidInputException(
          "The idempotency key starts as the names of tenants' receipts do. Give it another prefix.");
    }
    return namespace.isEmpty()
        ? SystemKeys.receipt(id)
        : SystemKeys.of(namespace, SystemKeys.RECEIPT, Text.digest(id.getBytes(UTF_8)));
  }

  /**
   * Refuses a key that two tenants could share by mistake, so that one would be given the other's
   * result.
   */
  static void requireScope(Scope scope, TransactionOptions options, Collection<Key> written) {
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

  static Entity create(
      Key key,
      @Nullable Object result,
      Collection<Key> touched,
      Instant now,
      TransactionOptions options,
      MappedResults objects) {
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
  static <T extends @Nullable Object> T result(
      Entity receipt, MappedResults objects, @Nullable ClassLoader loader) {
    Object stored = SystemRecords.readable(receipt, 1).get("result");
    return (T)
        (receipt.get("resultClass") instanceof String type
            ? objects.load(receipt.key(), stored, type, loader)
            : stored);
  }
}
