package dev.kindred.jobs;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes a batch. What met a live write, or lost its reply, is read and decided again. */
final class JobWork implements RangeWork {
  private static final int ATTEMPTS = 10;

  private final JobPlan plan;
  private final Store target;

  JobWork(JobPlan plan) {
    this.plan = plan;
    this.target = plan.target();
  }

  @Override
  public void process(List<Versioned<Entity>> rows, Tally tally) {
    apply(rows, plan.action().counted(), tally);
  }

  /** Copies again the rows that the target lacks or holds differently. */
  void compare(List<Versioned<Entity>> rows, Tally tally) {
    Map<Key, Entity> copies = target.getAll(rows.stream().map(row -> row.value().key()).toList());
    List<Versioned<Entity>> changed = new ArrayList<>(rows);
    changed.removeIf(row -> row.value().equals(copies.get(row.value().key())));
    apply(changed, "recopied", tally);
  }

  private void apply(List<Versioned<Entity>> rows, String counted, Tally tally) {
    Backoff backoff = new Backoff(plan.call(), Duration.ofMillis(2));
    Map<Key, StoreException> pending = write(decide(rows, tally), counted, tally);
    for (int attempt = 1; attempt < ATTEMPTS && !pending.isEmpty(); attempt++) {
      backoff.pause();
      List<Write> writes = decide(plan.source().reread(List.copyOf(pending.keySet())), tally);
      for (Write write : writes) {
        pending.remove(write.key());
      }
      // A write that lost its reply, and is not needed now, has landed.
      tally.add(
          counted,
          pending.values().stream().filter(CommitUnknownException.class::isInstance).count());
      pending = write(writes, counted, tally);
    }
    pending.forEach(tally::fail);
  }

  private List<Write> decide(List<Versioned<Entity>> rows, Tally tally) {
    List<Write> writes = new ArrayList<>(rows.size());
    for (Versioned<Entity> row : rows) {
      Write write = plan.decide(plan.action(), row, tally);
      if (write != null) {
        writes.add(write);
      }
    }
    return writes;
  }

  /** Sends the writes, and returns those that are worth another attempt. */
  private Map<Key, StoreException> write(List<Write> writes, String counted, Tally tally) {
    if (plan.action() instanceof Action.Copy) {
      target.admin().toolkit().reserveIds(writes.stream().map(Write::key).toList());
    }
    Map<Key, StoreException> pending = new HashMap<>();
    for (WriteResult result : send(writes)) {
      StoreException error = result.error();
      if (error == null) {
        tally.add(counted, 1);
      } else if (error instanceof UnavailableException) {
        throw error;
      } else if (error instanceof ConflictException || error instanceof CommitUnknownException) {
        pending.put(result.key(), error);
      } else {
        tally.fail(result.key(), error);
      }
    }
    return pending;
  }

  /** One invalid write refuses a whole batch, so such a batch is halved until it stands alone. */
  private List<WriteResult> send(List<Write> writes) {
    try {
      return target.write(writes);
    } catch (InvalidInputException e) {
      int half = writes.size() / 2;
      return half == 0
          ? List.of(new WriteResult(writes.get(0).key(), e))
          : Stream.concat(
                  send(writes.subList(0, half)).stream(),
                  send(writes.subList(half, writes.size())).stream())
              .toList();
    }
  }
}
