package dev.kindred.benchmarks.datastore;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.CommitResponse;
import com.google.datastore.v1.DatastoreGrpc;
import com.google.datastore.v1.Mutation;
import com.google.protobuf.UnknownFieldSet;
import com.googlecode.objectify.ObjectifyFactory;
import dev.kindred.Mapper;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.orders.Order;
import dev.kindred.benchmarks.orders.OrderBean;
import dev.kindred.datastore.MessageConversions;
import dev.kindred.spi.support.Parts;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServers;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.time.Duration;
import java.util.List;

/** Takes the time of many puts apart: the emulator without a client, and the clients without it. */
record PutFloors(List<Order> orders, Results results) {
  private static final WallClock CLOCK = new WallClock(5, 7);

  /** Acknowledges each mutation of a commit, without decoding it. */
  private static final Fault UNSTORED =
      (request, server) -> {
        CommitResponse.Builder reply = CommitResponse.newBuilder();
        UnknownFieldSet.parseFrom(request.body())
            .getField(CommitRequest.MUTATIONS_FIELD_NUMBER)
            .getLengthDelimitedList()
            .forEach(mutation -> reply.addMutationResultsBuilder().setVersion(1));
        return request.success(reply.build().toByteArray());
      };

  /** The other side sends ready-made requests, all at once and without a transaction. */
  void withoutClient(Repository<Order> ours, int loopbackPort) throws Exception {
    List<CommitRequest> requests = Parts.of(orders, 500).stream().map(PutFloors::request).toList();
    ManagedChannel channel =
        ManagedChannelBuilder.forAddress("127.0.0.1", loopbackPort).usePlaintext().build();
    try {
      var stub = DatastoreGrpc.newBlockingStub(channel);
      results.add(
          "10,000 puts",
          "ready-made requests",
          CLOCK.compare(
              () -> ours.replaceAll(orders),
              WallClock.inParallel(requests.size(), part -> stub.commit(requests.get(part)))),
          Results.NO_TARGET);
    } finally {
      channel.shutdownNow();
    }
  }

  private static CommitRequest request(List<Order> part) {
    MessageConversions conversions = new MessageConversions("bare");
    Mapper<Order> mapper = Mapper.of(Order.class);
    CommitRequest.Builder request =
        CommitRequest.newBuilder()
            .setProjectId("bare")
            .setMode(CommitRequest.Mode.NON_TRANSACTIONAL);
    for (Order order : part) {
      request.addMutations(
          Mutation.newBuilder().setUpsert(conversions.message(mapper.toEntity(order))));
    }
    return request.build();
  }

  /** Proxies answer each commit after the delay, in place of the emulator. */
  void withoutServer(Duration delay) throws Exception {
    List<OrderBean> beans = orders.stream().map(OrderBean::of).toList();
    try (FaultProxy grpc = FaultProxy.grpc(TestServers.datastore().endpoint()).delay(delay);
        FaultProxy http = FaultProxy.http(TestServers.datastore().endpoint()).delay(delay);
        Store store =
            Store.open("datastore://unstored?endpoint=" + grpc.hostAndPort(), Schema.of())) {
      store.applySchema();
      grpc.on("Commit").always(UNSTORED);
      http.on("Commit").always(UNSTORED);
      Repository<Order> ours = store.repository(Order.class);
      ObjectifyFactory peer = Peer.objectify("unstored", http.port());
      results.add(
          "10,000 puts, answered unstored",
          Peer.NAME,
          CLOCK.compare(() -> ours.replaceAll(orders), () -> Peer.save(peer, beans)),
          Results.NO_TARGET);
    }
  }
}
