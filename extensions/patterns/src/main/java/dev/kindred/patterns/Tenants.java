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
   * The tenant whose queue or counter a transaction uses. One that was opened on the whole store
   * follows the transaction's tenant, as a key does. One of another tenant is refused.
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

  /** A tenant's view of a store, which must be either that view already or the whole store. */
  static Store view(Store store, String tenant) {
    return tenant.equals(of(store)) ? store : store.inNamespace(tenant);
  }
}
