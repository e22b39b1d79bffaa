package dev.kindred.beam;

import dev.kindred.BatchException;
import dev.kindred.Key;
import dev.kindred.Rate;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.RateLimiter;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.GroupIntoBatches;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * See {@link KindredIO#write} and {@link KindredIO#delete}. Its output is each key once its write
 * is durable; a write that fails, fails the bundle. An element waits at most a second for its
 * batch. Immutable.
 */
public final class WriteAll<T> extends PTransform<PCollection<T>, PCollection<Key>> {
  private static final long serialVersionUID = 1;
  private static final long BATCH_BYTES = 2 << 20;

  private final Lanes lanes;
  private final SerializableFunction<T, Write> toWrite;

  WriteAll(Lanes lanes, SerializableFunction<T, Write> toWrite) {
    this.lanes = lanes;
    this.toWrite = toWrite;
  }

  /** Writes in so many lanes, which is the most threads that can take part. */
  public WriteAll<T> withLanes(int count) {
    return new WriteAll<>(lanes.withCount(count), toWrite);
  }

  /** Writes at a rate, all lanes together. */
  public WriteAll<T> withRate(Rate rate) {
    return new WriteAll<>(lanes.withRate(rate), toWrite);
  }

  @Override
  public PCollection<Key> expand(PCollection<T> input) {
    int count = lanes.count();
    SerializableFunction<T, Write> function = toWrite;
    return input
        .apply(
            "Lane",
            WithKeys.of(
                (T each) -> Math.floorMod(function.apply(each).key().toString().hashCode(), count)))
        .setCoder(KvCoder.of(VarIntCoder.of(), input.getCoder()))
        .apply(
            GroupIntoBatches.<Integer, T>ofSize(Lanes.BATCH)
                .withByteSize(BATCH_BYTES)
                .withMaxBufferingDuration(Duration.standardSeconds(1)))
        .apply("Write", ParDo.of(new WriteFn<>(lanes, toWrite)))
        .setCoder(KindredCoders.KEY);
  }

  private static final class WriteFn<T> extends StoreFn<KV<Integer, Iterable<T>>, Key> {
    private static final long serialVersionUID = 1;

    private record Paced(Store store, RateLimiter limiter) {}

    private final SerializableFunction<T, Write> toWrite;
    private transient @Nullable Paced paced;

    WriteFn(Lanes lanes, SerializableFunction<T, Write> toWrite) {
      super(lanes);
      this.toWrite = toWrite;
    }

    @ProcessElement
    public void write(
        @Element KV<Integer, Iterable<T>> batch, OutputReceiver<dev.kindred.Key> out) {
      List<Write> writes = new ArrayList<>();
      batch.getValue().forEach(each -> writes.add(toWrite.apply(each)));
      Paced target = target();
      for (List<Write> part : Parts.of(writes, target.limiter.batchSize(writes.size()))) {
        target.limiter.acquire(part.size(), () -> false);
        List<WriteResult> results = target.store.write(part);
        if (!results.stream().allMatch(WriteResult::applied)) {
          throw new BatchException(results);
        }
        results.forEach(result -> out.output(result.key()));
      }
      // Waits until the lane has paid for this batch, as its next one may run elsewhere.
      target.limiter.acquire(0, () -> false);
    }

    private Paced target() {
      if (paced == null) {
        Usage usage = new Usage();
        Store store = stores().open(lanes.url()).metered(usage);
        paced =
            new Paced(store, lanes.limiter(lanes.count(), store.admin().toolkit().traits(), usage));
      }
      return paced;
    }
  }
}
