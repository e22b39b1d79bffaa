package dev.kindred;

/**
 * What the body of {@link Store#transact(Consumer)} reads and writes through. Writes are held back
 * until the body returns, and its later reads see them. They then commit atomically, and only if
 * nothing that was read has changed, so the attempt that commits is serializable. Do not catch and
 * retry errors inside the body: the store runs it again where that helps.
 *
 * <p>It can be used only inside its body, and on the body's own thread; any other use is refused.
 */
public interface Transaction extends EntityOperations {
  /** Which run of the body this is, from 1. */
  int attempt();

  /** For extensions: this transaction, allowed to use the reserved namespace too. */
  Transaction system();
}
