package dev.kindred.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.spi.support.TallyRule;
import dev.kindred.spi.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Keys of the library's own records, which are ordinary entities in a reserved namespace. A record
 * that belongs with a user's kind, and must move with it, has the kind {@code Purpose:UserKind}.
 */
public final class SystemKeys {
  /** The reserved namespace. */
  public static final String NAMESPACE = "_kindred";

  /** The {@link Catalog}. */
  public static final Key CATALOG = of("Catalog", "catalog");

  /** The kind of the receipts of transactions that have an idempotency key. */
  public static final String RECEIPT = "Receipt";

  private static final String TENANT = "~tenant~";

  private SystemKeys() {}

  /** A root key in the reserved namespace. */
  public static Key of(String kind, String name) {
    return Key.of(kind, name).inNamespace(NAMESPACE);
  }

  /**
   * A root key of a record that belongs to a tenant, and goes when that is wiped. The default
   * namespace's has the plain name.
   */
  public static Key of(String tenant, String kind, String name) {
    return of(kind, tenantPrefix(tenant) + name);
  }

  /**
   * What the names of a tenant's records start with; nothing for the default namespace. No
   * namespace has a tilde.
   */
  public static String tenantPrefix(String tenant) {
    return tenant.isEmpty() ? "" : TENANT + tenant + "~";
  }

  /**
   * The namespace that a key belongs with: its own, or for one of the library's records its
   * tenant's.
   */
  public static String tenantOf(Key key) {
    if (!isSystem(key)) {
      return key.namespace();
    }
    String name = key.root().hasName() ? key.root().name() : "";
    int end = name.startsWith(TENANT) ? name.indexOf('~', TENANT.length()) : -1;
    return end < 0 ? "" : name.substring(TENANT.length(), end);
  }

  public static boolean isSystem(Key key) {
    return key.namespace().equals(NAMESPACE);
  }

  /**
   * Whether a kind of the reserved namespace describes one particular store: its catalog, guards,
   * checkpoints, cache or migration, or the claims and tallies that writes make. An extension gives
   * such a kind of its own a name that starts with {@code Local.}. Backups and copies leave those
   * out, and keep all other records.
   */
  public static boolean isStoreLocal(String kind) {
    return switch (kind) {
      case "Catalog", "CacheControl", "Checkpoint", "BulkFailure" -> true;
      default ->
          kind.startsWith("Guard:")
              || kind.startsWith("Unique:")
              || TallyRule.isKind(kind)
              || kind.startsWith("Migration.")
              || kind.startsWith("Local.");
    };
  }

  /** Whether the key is that of a record which describes one particular store. */
  public static boolean isStoreLocal(Key key) {
    return isSystem(key) && isStoreLocal(key.kind());
  }

  /** The user's kind that a key belongs with: its own, or the one that a system record names. */
  public static Optional<String> ownerKind(Key key) {
    return ownerKind(KindName.of(key));
  }

  /** As {@link #ownerKind(Key)}. */
  public static Optional<String> ownerKind(KindName name) {
    if (!name.namespace().equals(NAMESPACE)) {
      return Optional.of(name.kind());
    }
    int colon = name.kind().indexOf(':');
    return colon < 0 ? Optional.empty() : Optional.of(name.kind().substring(colon + 1));
  }

  /**
   * Whether an index is on the library's own records, and not on a user's kind of the same name:
   * that of the task queue, and any on a kind whose name starts with {@code _kindred.}.
   */
  public static boolean isOwnIndex(Index index) {
    return index.kind().startsWith(NAMESPACE + ".")
        || (index.kind().equals("QueuedTask")
            && index.properties().equals(List.of("lanes", "due")));
  }

  /**
   * The kind of the records that serve a purpose for a user's kind.
   *
   * @throws LimitExceededException if the two names are too long together
   */
  public static String ownedKind(String purpose, String kind) {
    int room = Limits.NAME_BYTES - Text.utf8Length(purpose) - 1;
    if (Text.utf8Length(kind) > room) {
      throw new LimitExceededException(
          Text.format(
              "The kind %s needs %s records, which limits its name to %,d bytes. Use a shorter one.",
              Text.quote(Text.abbreviate(kind)), purpose, room));
    }
    return purpose + ":" + kind;
  }

  /**
   * The key of a record that exists if a kind may hold entities that Kindred has neither written
   * nor scanned: an index of it was adopted, or it used to be shared.
   */
  public static Key unscanned(String kind) {
    return of("Local.KindredUnscanned", UUID.nameUUIDFromBytes(kind.getBytes(UTF_8)).toString());
  }

  /** The kind of the guards of a user's kind. */
  public static String guardKind(String kind) {
    return ownedKind("Guard", kind);
  }

  /** The guard of the entities of one kind under one root. */
  public static Key guard(Key root, String kind) {
    return of(guardKind(kind), UUID.nameUUIDFromBytes(root.toString().getBytes(UTF_8)).toString());
  }

  /**
   * The receipt of an idempotency key, under its plain text. Its property {@code kinds} lists the
   * user's kinds committed, and {@code systemKinds} those of the reserved namespace that have no
   * owner.
   */
  public static Key receipt(String idempotencyKey) {
    Text.checkName("idempotency key", idempotencyKey);
    return of(RECEIPT, idempotencyKey);
  }
}
