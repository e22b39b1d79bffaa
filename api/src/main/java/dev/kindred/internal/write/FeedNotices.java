package dev.kindred.internal.write;

import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.internal.core.Rules;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.FeedRecords;
import java.time.Instant;
import java.util.List;

/** Tells each feed of a key that the key has changed. It reads nothing, so it never conflicts. */
final class FeedNotices implements Rider {
  @Override
  public boolean rides(Key key, Catalog catalog) {
    return !Rules.names(KindRule.Type.FEED, key, catalog).isEmpty();
  }

  @Override
  public void add(List<Mutation> writes, CommitPlan plan) {
    Instant now = plan.scope.now();
    for (Mutation write : writes) {
      Key key = write.key();
      for (String feed : Rules.names(KindRule.Type.FEED, key, plan.catalog)) {
        plan.add(plan.catalog.put(new FeedRecords(feed, key.kind()).notice(key, now)));
      }
    }
  }
}
