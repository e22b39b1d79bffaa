package dev.kindred.spanner;

import com.google.api.gax.grpc.GrpcCallContext;
import com.google.api.gax.retrying.RetrySettings;
import com.google.api.gax.rpc.ApiCallContext;
import com.google.api.gax.rpc.StatusCode;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerOptions;
import com.google.spanner.v1.BeginTransactionRequest;
import com.google.spanner.v1.CommitRequest;
import dev.kindred.spi.Call;
import io.grpc.Attributes;
import io.grpc.ClientStreamTracer;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * The requests of one backend call. It holds them to the call's deadline, counts them, and watches
 * each attempt to commit, since the client reports only how the last one ended. It works through
 * the gRPC context, so an application's own client needs no settings.
 */
final class Exchange implements SpannerOptions.CallContextConfigurator {
  /** Answers by which the server says that it did not run the attempt. */
  private static final Set<Status.Code> REJECTIONS =
      EnumSet.of(
          Status.Code.ABORTED,
          Status.Code.ALREADY_EXISTS,
          Status.Code.FAILED_PRECONDITION,
          Status.Code.INVALID_ARGUMENT,
          Status.Code.NOT_FOUND,
          Status.Code.OUT_OF_RANGE,
          Status.Code.PERMISSION_DENIED,
          Status.Code.RESOURCE_EXHAUSTED,
          Status.Code.UNAUTHENTICATED,
          Status.Code.UNIMPLEMENTED);

  /** A commit names its transaction, so Spanner knows a repeat and answers as it did before. */
  private static final Set<StatusCode.Code> RESENT =
      Set.of(StatusCode.Code.UNAVAILABLE, StatusCode.Code.RESOURCE_EXHAUSTED);

  private final Call call;
  private final Deadline deadline;
  private final AtomicInteger commitsInDoubt = new AtomicInteger();
  private volatile boolean commitDue;
  private final AtomicLong received = new AtomicLong();
  private volatile long mostBytes = Long.MAX_VALUE;

  /** Forked: the end of a gRPC call that the application is serving must not cut a commit short. */
  private final Context.CancellableContext context;

  /** Says that the replies passed the bound of {@link #takeAtMost}, and were dropped. */
  static final class Overflow extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private Exchange(Connection connection, Call call) {
    this.call = call;
    this.deadline = Deadline.after(call.remaining().toNanos(), TimeUnit.NANOSECONDS);
    this.context =
        Context.current()
            .fork()
            .withValue(SpannerOptions.CALL_CONTEXT_CONFIGURATOR_KEY, this)
            .withDeadline(deadline, connection.timer());
  }

  /** Runs the work, and cancels whatever it left in flight. */
  static <T> T run(Connection connection, Call call, Function<Exchange, T> work) {
    Exchange exchange = new Exchange(connection, call);
    Context previous = exchange.context.attach();
    try {
      return work.apply(exchange);
    } catch (SpannerException e) {
      throw exchange.received.get() > exchange.mostBytes ? new Overflow() : e;
    } catch (IllegalStateException | RejectedExecutionException e) {
      connection.requireOpen(e);
      throw e;
    } finally {
      exchange.context.detachAndCancel(previous, null);
    }
  }

  /** As {@link #run}, for work that has no result and commits nothing. */
  static void within(Connection connection, Call call, Runnable work) {
    run(
        connection,
        call,
        exchange -> {
          work.run();
          return exchange;
        });
  }

  /**
   * Bounds the replies. The client holds back all rows until the server marks a point to resume
   * from.
   */
  void takeAtMost(long bytes) {
    mostBytes = bytes;
  }

  /** After a commit failed: whether one of its attempts may have been run. */
  boolean commitInDoubt() {
    return commitDue || commitsInDoubt.get() > 0;
  }

  /** Forgets the attempts of a transaction that Spanner reported as aborted. */
  void aborted() {
    commitDue = false;
    commitsInDoubt.set(0);
  }

  @Override
  public <Q, A> ApiCallContext configure(
      ApiCallContext given, Q request, MethodDescriptor<Q, A> method) {
    boolean commit = request instanceof CommitRequest;
    boolean begin = request instanceof BeginTransactionRequest;
    GrpcCallContext grpc = (GrpcCallContext) given;
    GrpcCallContext watched =
        GrpcCallContext.createDefault()
            .withCallOptions(
                grpc.getCallOptions()
                    .withDeadline(deadline)
                    .withStreamTracerFactory(
                        new ClientStreamTracer.Factory() {
                          @Override
                          public ClientStreamTracer newClientStreamTracer(
                              ClientStreamTracer.StreamInfo info, Metadata headers) {
                            return new Attempt(begin, commit);
                          }
                        }));
    if (commit) {
      commitDue = false;
      return watched.withRetryableCodes(RESENT).withRetrySettings(resending());
    }
    // The client would retry outside this context, and send the commit that follows from there.
    return method.getType() == MethodDescriptor.MethodType.UNARY
        ? watched.withRetryableCodes(Set.of())
        : watched;
  }

  private RetrySettings resending() {
    Duration left = Duration.ofMillis(Math.max(1, call.remaining().toMillis()));
    return RetrySettings.newBuilder()
        .setInitialRetryDelayDuration(Duration.ofMillis(20))
        .setRetryDelayMultiplier(2)
        .setMaxRetryDelayDuration(Duration.ofSeconds(1))
        .setLogicalTimeout(left)
        .build();
  }

  /** One request on the wire. */
  private final class Attempt extends ClientStreamTracer {
    private final boolean begin;
    private final boolean commit;
    private volatile boolean sent;

    Attempt(boolean begin, boolean commit) {
      this.begin = begin;
      this.commit = commit;
      if (commit) {
        commitsInDoubt.incrementAndGet();
      }
    }

    @Override
    public void streamCreated(Attributes transport, Metadata headers) {
      sent = true;
      call.count(1, 0, 0);
    }

    @Override
    public void inboundUncompressedSize(long bytes) {
      if (received.addAndGet(bytes) > mostBytes) {
        context.cancel(null);
      }
    }

    @Override
    public void streamClosed(Status status) {
      Status.Code code = status.getCode();
      if (begin && status.isOk()) {
        commitDue = true;
      } else if (commit && (!sent || REJECTIONS.contains(code))) {
        commitsInDoubt.decrementAndGet();
      }
      if (!begin && (code == Status.Code.UNAVAILABLE || code == Status.Code.RESOURCE_EXHAUSTED)) {
        call.countRetry();
      }
    }
  }
}
