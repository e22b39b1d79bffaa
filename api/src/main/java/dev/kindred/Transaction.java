package dev.kindred;

/**
 * The reads and buffered writes of one attempt; see {@link Store#transact(Consumer)}. Reads see the
 * attempt's own writes. All writes commit atomically or none does, and only if every read still
 * holds, so the attempt that commits is serializable. Nothing here needs retrying: let errors end
 * the body.
 *
 * <p>It can be used only inside its body, and on the body's own thread; any other use is refused.
 */
public interface Transaction extends EntityOperations {
  /** Which run of the body this is, from 1. */
  int attempt();

  /** For extensions: this transaction, allowed to use the reserved namespace too. */
  Transaction system();
}
