package dev.kindred.jobs;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Limits;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import java.util.List;

/**
 * The work of a dry run: decides as the job would, and measures each write instead of sending it.
 */
final class Rehearsal implements RangeWork {
  static final String UNITS = "write units";
  private static final int UNIT_BYTES = 1024;

  private final JobPlan plan;
  private final Action action;
  private final Catalog catalog;
  private final Traits traits;

  Rehearsal(JobPlan plan) {
    this.plan = plan;
    this.action =
        plan.action() instanceof Action.Visit ? new Action.Visit(entity -> {}) : plan.action();
    this.catalog = plan.target().admin().toolkit().catalog();
    this.traits = plan.target().admin().toolkit().traits();
  }

  @Override
  public void process(List<Versioned<Entity>> rows, Tally tally) {
    for (Versioned<Entity> row : rows) {
      Write write = plan.decide(action, row, tally);
      if (write == null) {
        continue;
      }
      Entity written = write.entity();
      try {
        Mutation put = catalog.put(written == null ? row.value() : written);
        traits.checkOwnLimits(put, catalog);
        tally.add(UNITS, put.bytes() / UNIT_BYTES + 1L + put.entries().size());
      } catch (InvalidInputException e) {
        if (written != null) {
          tally.fail(write.key(), e);
          continue;
        }
        // What another client stored past the limits can still be deleted.
        tally.add(UNITS, Limits.ENTITY_BYTES / UNIT_BYTES);
      }
      tally.add(action.counted(), 1);
    }
  }
}
