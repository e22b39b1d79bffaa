package dev.kindred.benchmarks.datastore;

import dev.kindred.benchmarks.Jmh;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Suite;

/** The conversion of a record to Datastore's message and back, beside Objectify's. */
public final class DatastoreSuite implements Suite {
  @Override
  public void run(Results results) throws Exception {
    Jmh.Scores scores = Jmh.of(ConversionBench.class).run();
    results.lowerIsBetter(
        "record to message",
        Peer.NAME,
        scores.nanos("kindredToMessage"),
        scores.nanos("objectifyToMessage"),
        "ns",
        2);
    results.lowerIsBetter(
        "message to record",
        Peer.NAME,
        scores.nanos("kindredFromMessage"),
        scores.nanos("objectifyFromMessage"),
        "ns",
        2);
  }
}
