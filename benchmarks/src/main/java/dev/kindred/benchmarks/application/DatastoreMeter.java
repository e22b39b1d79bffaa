package dev.kindred.benchmarks.application;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.QueryResultBatch;
import com.google.datastore.v1.RunAggregationQueryResponse;
import com.google.datastore.v1.RunQueryResponse;
import dev.kindred.testing.Reply;
import dev.kindred.testing.Request;
import java.io.IOException;

/** Datastore's entity reads and writes. A write costs as much as three reads. */
final class DatastoreMeter extends Meter {
  DatastoreMeter() {
    super(3);
  }

  @Override
  public Reply apply(Request request, Upstream server) throws IOException, InterruptedException {
    Reply reply = server.send(request.body());
    if (request.is("Lookup")) {
      reads.add(LookupRequest.parseFrom(request.body()).getKeysCount());
    } else if (request.is("Commit")) {
      writes.add(CommitRequest.parseFrom(request.body()).getMutationsCount());
    } else if (request.is("RunQuery")) {
      QueryResultBatch batch = RunQueryResponse.parseFrom(reply.body()).getBatch();
      boolean whole = batch.getEntityResultType() == EntityResult.ResultType.FULL;
      reads.add(Math.max(1, whole ? batch.getEntityResultsCount() : 0));
    } else if (request.is("RunAggregationQuery")) {
      long counted =
          RunAggregationQueryResponse.parseFrom(reply.body())
              .getBatch()
              .getAggregationResults(0)
              .getAggregatePropertiesMap()
              .values()
              .iterator()
              .next()
              .getIntegerValue();
      reads.add(Math.max(1, Math.ceil(counted / 1000.0)));
    }
    return reply;
  }
}
