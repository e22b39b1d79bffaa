package dev.kindred.cli;

import dev.kindred.Store;
import dev.kindred.cli.transfer.Source;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether a command reads its store through a snapshot. */
final class Snapshotting {
  static final String NO_SNAPSHOT =
      "not a snapshot: if the store was written meanwhile, it may hold half of a transaction";

  @Option(
      names = "--snapshot",
      negatable = true,
      description = "Fail without a snapshot, or take none. Default: one where the store has them.")
  @Nullable Boolean snapshot;

  Source open(Store store) {
    return new Source(
        store.system(),
        snapshot == null
            ? Source.Snapshots.IF_POSSIBLE
            : snapshot ? Source.Snapshots.ALWAYS : Source.Snapshots.NEVER);
  }

  /** The end of the sentence that reports what was read. */
  static String outcome(Source source) {
    return source.isSnapshot() ? ", as a snapshot." : ". It is " + NO_SNAPSHOT + ".";
  }
}
