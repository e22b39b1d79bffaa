package dev.kindred.dynamodb;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;

/** Runs actors one request at a time, in an order that follows from a seed, and injects faults. */
final class Scheduler {
  /** What happens to one request. */
  enum Fate {
    /** The process dies in place of sending it. */
    CRASH,
    /** The process pauses before it until all others have ended or paused. */
    STALL,
    /** It is applied, and its reply is lost. */
    LOST_REPLY,
    /** It is delivered twice in a row, and gets the second reply. */
    TWICE,
    /** The client gives it up, and it arrives some time later. */
    LATE
  }

  /** Unwinds an actor without letting it clean up. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1;
  }

  private static final class Actor {
    final Semaphore turn = new Semaphore(0);
    boolean stalled;
    boolean crashed;
  }

  private final Random random;
  private final Map<Integer, Fate> fates;
  private final Runnable invariant;
  private final List<Actor> actors = new ArrayList<>();
  private final List<Supplier<?>> inFlight = new ArrayList<>();
  private final Semaphore ended = new Semaphore(0);
  private Actor current;
  private Throwable failure;
  private int requests;

  /** The fates are by the number of the request. The invariant is checked after each request. */
  Scheduler(long seed, Map<Integer, Fate> fates, Runnable invariant) {
    this.random = new Random(seed);
    this.fates = fates;
    this.invariant = invariant;
  }

  /** Runs the actors to their ends, and returns the number of their requests. */
  int run(List<Runnable> bodies, Executor threads) {
    for (Runnable body : bodies) {
      Actor actor = new Actor();
      actors.add(actor);
      threads.execute(() -> act(actor, body));
    }
    handOver();
    ended.acquireUninterruptibly();
    if (failure != null) {
      throw new AssertionError(failure.toString(), failure);
    }
    return requests;
  }

  private void act(Actor actor, Runnable body) {
    actor.turn.acquireUninterruptibly();
    try {
      body.run();
    } catch (RuntimeException | Error e) {
      failure = failure == null && !(e instanceof Crash) ? e : failure;
    }
    actors.remove(actor);
    handOver();
  }

  private void handOver() {
    List<Actor> awake = actors.stream().filter(actor -> !actor.stalled).toList();
    List<Actor> ready = awake.isEmpty() ? actors : awake;
    current = ready.isEmpty() ? null : ready.get(random.nextInt(ready.size()));
    (current == null ? ended : current.turn).release();
  }

  /** Carries out one atomic step on the server. Outside {@link #run}, does so at once. */
  <T> T request(Supplier<T> step) {
    Actor self = current;
    if (self == null) {
      return checked(step);
    }
    Fate fate = fates.get(requests++);
    self.crashed |= fate == Fate.CRASH;
    if (self.crashed) {
      throw new Crash();
    }
    self.stalled = fate == Fate.STALL;
    if (self.stalled || random.nextInt(3) == 0) {
      handOver();
      self.turn.acquireUninterruptibly();
      self.stalled = false;
    }
    if (!inFlight.isEmpty() && random.nextInt(12) == 0) {
      unanswered(inFlight.remove(0));
    }
    if (fate == Fate.LOST_REPLY) {
      unanswered(step);
    } else if (fate == Fate.LATE) {
      inFlight.add(step);
    } else {
      if (fate == Fate.TWICE) {
        unanswered(step);
      }
      return checked(step);
    }
    throw SdkClientException.create("No reply", new IOException("Connection reset"));
  }

  /** Lets the requests that are still on their way arrive. */
  void deliverLateRequests() {
    inFlight.forEach(this::unanswered);
    inFlight.clear();
  }

  private void unanswered(Supplier<?> step) {
    try {
      checked(step);
    } catch (DynamoDbException e) {
      // The refusal is lost like any other reply.
    }
  }

  private <T> T checked(Supplier<T> step) {
    T reply = step.get();
    invariant.run();
    return reply;
  }
}
