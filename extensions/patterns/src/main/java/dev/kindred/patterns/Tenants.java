package dev.kindred.patterns;

import dev.kindred.InvalidInputException;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.spi.support.Text;

/** Says whose a counter or a queue is. The empty name stands for the default namespace. */
final class Tenants {
  private Tenants() {}

  static String of(Store store) {
    return store.namespace().orElse("");
  }

  /**
   * The tenant that something opened on the store has in the transaction. As with a key, what is of
   * the default namespace means the transaction's tenant, and what is another tenant's is refused.
   */
  static String in(Transaction tx, Store store, String what) {
    String own = of(store);
    String tenant = tx.namespace().orElse(own);
    if (!own.isEmpty() && !own.equals(tenant)) {
      throw new InvalidInputException(
          "The "
              + what
              + " belongs to the namespace "
              + Text.quote(own)
              + ", and the transaction to "
              + Text.quote(tenant)
              + ". Open it on the transaction's view.");
    }
    return tenant;
  }

  /** The view for a tenant. The store must be that, or a view of no tenant. */
  static Store view(Store store, String tenant) {
    return tenant.equals(of(store)) ? store : store.inNamespace(tenant);
  }
}
