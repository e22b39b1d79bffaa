package dev.kindred.internal.write;

import dev.kindred.Key;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import java.util.List;

/**
 * Something that rides in the commit of a user's write, such as a guard or a claim. Riders follow
 * the stored catalog, so a process with an older schema keeps them up too. Each is listed in {@link
 * CommitPlan}.
 */
interface Rider {
  /**
   * Whether a write of the key takes this along. Such a write never goes in a plain batch, nor as a
   * native patch.
   */
  boolean rides(Key key, Catalog catalog);

  /** Adds what the writes need. They are those of the plan for which {@link #rides} holds. */
  void add(List<Mutation> writes, CommitPlan plan);
}
