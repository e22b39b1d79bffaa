package dev.kindred.testing;

import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.Mutation;
import java.io.IOException;
import java.util.stream.Stream;

/** The limits of Spanner's page on quotas that its emulator ignores. */
final class StrictSpanner {
  private static final int MUTATIONS = 80_000;
  private static final int COMMIT_BYTES = 100 << 20;
  private static final int REQUEST_BYTES = 10 << 20;

  private StrictSpanner() {}

  static Reply answer(Request request, Fault.Upstream server)
      throws IOException, InterruptedException {
    byte[] body = request.body();
    if (!request.is("Commit")) {
      return body.length > REQUEST_BYTES
          ? request.error("INVALID_ARGUMENT", "The request is larger than 10 MiB")
          : server.send(body);
    } else if (body.length > COMMIT_BYTES) {
      return request.error(
          "INVALID_ARGUMENT", "The transaction exceeds the maximum total bytes-size");
    }
    return CommitRequest.parseFrom(body).getMutationsList().stream()
                .mapToLong(StrictSpanner::count)
                .sum()
            > MUTATIONS
        ? request.error("INVALID_ARGUMENT", "The transaction contains too many mutations")
        : server.send(body);
  }

  /**
   * One for each cell written, and for each key or range deleted. The service counts index rows
   * too.
   */
  private static long count(Mutation mutation) {
    var deleted = mutation.getDelete().getKeySet();
    return deleted.getKeysCount()
        + deleted.getRangesCount()
        + Stream.of(
                mutation.getInsert(),
                mutation.getUpdate(),
                mutation.getInsertOrUpdate(),
                mutation.getReplace())
            .mapToLong(write -> (long) write.getColumnsCount() * write.getValuesCount())
            .sum();
  }
}
