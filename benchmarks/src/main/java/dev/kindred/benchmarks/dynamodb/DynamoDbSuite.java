package dev.kindred.benchmarks.dynamodb;

import dev.kindred.benchmarks.Jmh;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;

/** The conversion of a record to a DynamoDB item and back, beside the Enhanced client's. */
public final class DynamoDbSuite implements Suite {
  private static final String PEER = "Enhanced client";

  @Override
  public void run(Results results) throws Exception {
    Jmh.Scores scores = Jmh.of(ConversionBench.class).run();
    results.lowerIsBetter(
        "item to record",
        PEER,
        scores.nanos("kindredFromItem"),
        scores.nanos("enhancedFromItem"),
        "ns",
        2);
    results.lowerIsBetter(
        "record to item",
        PEER,
        scores.nanos("kindredToItem"),
        scores.nanos("enhancedToItem"),
        "ns",
        1.2);
  }
}
