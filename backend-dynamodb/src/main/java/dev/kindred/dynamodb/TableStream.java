package dev.kindred.dynamodb;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.dynamodb.model.ExpiredIteratorException;
import software.amazon.awssdk.services.dynamodb.model.GetRecordsResponse;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.Shard;
import software.amazon.awssdk.services.dynamodb.model.ShardIteratorType;
import software.amazon.awssdk.services.dynamodb.model.StreamDescription;
import software.amazon.awssdk.services.dynamodb.model.StreamRecord;
import software.amazon.awssdk.services.dynamodb.model.StreamStatus;
import software.amazon.awssdk.services.dynamodb.model.TrimmedDataAccessException;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/**
 * The stream of an {@link ExistingTable}, as the keys that changed. Each shard takes one thread.
 */
public final class TableStream implements AutoCloseable {
  /** The stream no longer has every change since the position that was asked for. */
  public static final class Lost extends StoreException {
    private static final long serialVersionUID = 1;

    public Lost(String reason, @Nullable Throwable cause) {
      super(reason, cause);
    }
  }

  /** One record. Its position is the place to go on after. */
  public record Change(Map<String, ?> key, Instant at, String position) {}

  /** The next records of a shard. There may be more although it has none, unless it has ended. */
  public record Batch(List<Change> changes, boolean ended) {}

  private final DynamoDbStreamsClient client;
  private final String arn;
  private final Sender sender;
  private final Supplier<Call> calls;
  private final Map<String, String> iterators = new ConcurrentHashMap<>();

  TableStream(DynamoDbStreamsClient client, String arn, Sender sender, Supplier<Call> calls) {
    this.client = client;
    this.arn = arn;
    this.sender = sender;
    this.calls = calls;
  }

  /** The ids of the shards that the stream still has, open or not. */
  public Set<String> shards() {
    Set<String> shards = new LinkedHashSet<>();
    String last = null;
    do {
      String after = last;
      StreamDescription page =
          send(
              settings ->
                  client
                      .describeStream(
                          request ->
                              request
                                  .streamArn(arn)
                                  .exclusiveStartShardId(after)
                                  .overrideConfiguration(settings))
                      .streamDescription());
      if (page.streamStatus() == StreamStatus.DISABLING
          || page.streamStatus() == StreamStatus.DISABLED) {
        throw new Lost("The table's stream was turned off.", null);
      } else if (page.streamStatus() == StreamStatus.ENABLING) {
        throw new UnavailableException(
            "The table's stream is still being turned on. Try again in a minute.", null);
      }
      page.shards().stream().map(Shard::shardId).forEach(shards::add);
      last = page.lastEvaluatedShardId();
    } while (last != null);
    return shards;
  }

  /**
   * Reads on in a shard.
   *
   * @param after the position of the last change that this shard gave; empty for its start
   */
  public Batch read(String shard, String after) {
    GetRecordsResponse answer;
    try {
      answer = records(shard, after);
    } catch (StoreException e) {
      if (!(e.getCause() instanceof ExpiredIteratorException)) {
        throw e;
      }
      answer = records(shard, after);
    }
    if (answer.nextShardIterator() != null) {
      iterators.put(shard, answer.nextShardIterator());
    }
    return new Batch(
        answer.records().stream().map(record -> change(record.dynamodb())).toList(),
        answer.nextShardIterator() == null);
  }

  private GetRecordsResponse records(String shard, String after) {
    String kept = iterators.remove(shard);
    String iterator = kept != null ? kept : iterator(shard, after);
    return send(
        settings ->
            client.getRecords(
                request -> request.shardIterator(iterator).overrideConfiguration(settings)));
  }

  private String iterator(String shard, String after) {
    return send(
        settings ->
            client
                .getShardIterator(
                    request ->
                        request
                            .streamArn(arn)
                            .shardId(shard)
                            .shardIteratorType(
                                after.isEmpty()
                                    ? ShardIteratorType.TRIM_HORIZON
                                    : ShardIteratorType.AFTER_SEQUENCE_NUMBER)
                            .sequenceNumber(after.isEmpty() ? null : after)
                            .overrideConfiguration(settings))
                .shardIterator());
  }

  private static Change change(StreamRecord record) {
    return new Change(
        ItemTrees.of(record.keys()), record.approximateCreationDateTime(), record.sequenceNumber());
  }

  private <T> T send(Function<AwsRequestOverrideConfiguration, T> request) {
    try {
      return sender.retrying(calls.get(), (unused, settings) -> request.apply(settings));
    } catch (StoreException e) {
      if (e.getCause() instanceof TrimmedDataAccessException
          || e.getCause() instanceof ResourceNotFoundException) {
        throw new Lost("The table's stream has dropped changes that were not yet read.", e);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
