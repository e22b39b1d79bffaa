package dev.kindred.datastore;

import static dev.kindred.datastore.RequestsTest.row;
import static dev.kindred.datastore.RequestsTest.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.gax.rpc.ApiException;
import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.CommitResponse;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.LookupResponse;
import com.google.datastore.v1.QueryResultBatch;
import com.google.datastore.v1.QueryResultBatch.MoreResultsType;
import com.google.datastore.v1.RunQueryRequest;
import com.google.datastore.v1.RunQueryResponse;
import com.google.protobuf.Int32Value;
import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.Hold;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the service does and the emulators do not, injected at the wire. */
class ServiceBehaviourTest {
  private static final Key KEY = Key.of("Row", 1);
  private static final Query BY_VALUE = Query.of("Row").orderBy("v");
  private static final Fault EMPTY_REPLY = Fault.answer(new byte[0]);

  private static final Fault READ_ONE_KEY =
      (request, server) -> {
        LookupRequest all = LookupRequest.parseFrom(request.body());
        var reply =
            server.send(all.toBuilder().clearKeys().addKeys(all.getKeys(0)).build().toByteArray());
        return reply.withBody(
            LookupResponse.parseFrom(reply.body()).toBuilder()
                .addAllDeferred(all.getKeysList().subList(1, all.getKeysCount()))
                .build()
                .toByteArray());
      };

  @AutoClose private final Fixture fixture = new Fixture(Emulators.DATASTORE);
  private final FaultProxy proxy = fixture.proxy;
  private final Store store = fixture.open(Index.builtIn("Row", "v"));

  @Test
  void deferredKeysAreAskedForAgain() {
    List<Key> keys = store.putAll(rows(5, n -> n));
    proxy.on("Lookup").always(READ_ONE_KEY);
    assertThat(store.getAll(keys)).containsOnlyKeys(keys);
    assertThat(proxy.count("Lookup")).isEqualTo(5);
  }

  @Test
  void aDeferredKeyIsStillCheckedInATransaction() {
    List<Key> keys = store.putAll(rows(3, n -> 0));
    proxy.on("Lookup").always(READ_ONE_KEY);
    store.transact(
        tx -> {
          long last = tx.getAll(keys).get(keys.get(2)).getLong("v");
          if (last == 0) {
            store.outsideTransactions().put(row(3, 7));
          }
          tx.put(row(4, last));
        });
    assertThat(store.get(Key.of("Row", 4))).contains(row(4, 7));
    assertThat(proxy.count("Rollback")).isEqualTo(1);
  }

  @Test
  void theLookupOfACheckBeginsItsTransaction() {
    List<Key> keys = store.putAll(rows(2, n -> n));
    proxy.clearLog();
    store.transact(tx -> tx.put(row(3, tx.getAll(keys).size())));
    assertThat(proxy.operations()).containsExactly("Lookup", "Lookup", "Commit");
    proxy.clearLog();
    store.transact(tx -> tx.getAll(keys));
    assertThat(proxy.operations()).containsExactly("Lookup", "Lookup", "Rollback");
  }

  @Test
  void aCheckWhoseReplyNamesNoTransactionIsMadeAgain() {
    proxy
        .on("Lookup")
        .times(
            2,
            (request, server) -> {
              var reply = server.send(request.body());
              var found = LookupResponse.parseFrom(reply.body()).toBuilder();
              return reply.withBody(found.clearTransaction().build().toByteArray());
            });
    store.transact(tx -> tx.put(row(2, tx.get(KEY).isPresent())));
    assertThat(proxy.operations()).containsExactly("Lookup", "Lookup", "Lookup", "Commit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NOT_FOUND", "FAILED_PRECONDITION"})
  void anInsertIsNotBlamedForAnUnusableDatabase(String code) {
    proxy.on("Commit").always(Fault.error(code, "the server's reason"));
    assertThatThrownBy(() -> store.insert(row(1, 1)))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("the server's reason");
  }

  @Test
  void aQueryFollowsEmptyAndShortBatches() {
    store.putAll(rows(7, n -> n));
    proxy.on("RunQuery").times(2, Fault.answer(unfinished(QueryResultBatch.newBuilder())));
    proxy
        .on("RunQuery")
        .always(
            (request, server) -> {
              var two = RunQueryRequest.parseFrom(request.body()).toBuilder();
              two.getQueryBuilder().setLimit(Int32Value.of(2));
              var reply = server.send(two.build().toByteArray());
              var batch = RunQueryResponse.parseFrom(reply.body()).getBatch();
              return batch.getEntityResultsCount() < 2
                  ? reply
                  : reply.withBody(unfinished(batch.toBuilder()));
            });
    assertThat(store.list(BY_VALUE)).isEqualTo(rows(7, n -> n));
  }

  private static byte[] unfinished(QueryResultBatch.Builder batch) {
    return RunQueryResponse.newBuilder()
        .setBatch(batch.setMoreResults(MoreResultsType.NOT_FINISHED))
        .build()
        .toByteArray();
  }

  @Test
  void anEmptyReplyIsNeverTakenForAnAnswer() {
    store.put(row(1, 1));
    List.of("Lookup", "RunQuery", "RunAggregationQuery", "Commit")
        .forEach(operation -> proxy.on(operation).once(EMPTY_REPLY));
    assertThat(store.get(KEY)).isPresent();
    assertThat(store.list(BY_VALUE)).hasSize(1);
    assertThat(store.count(Query.of("Row"))).isEqualTo(1);
    assertThatThrownBy(() -> store.put(row(2, 2))).isInstanceOf(CommitUnknownException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ABORTED", "RESOURCE_EXHAUSTED"})
  void aCommitThatWasTurnedAwayIsSentAgain(String code) {
    proxy.on("Commit").times(2, Fault.error(code, "too much contention on these entities"));
    store.putAll(rows(1, n -> n));
    assertThat(proxy.count("Commit")).isEqualTo(3);
    assertThat(store.list(BY_VALUE)).hasSize(1);
  }

  @Test
  void oneContendedKeyDoesNotHoldUpItsBatch() {
    proxy
        .on(request -> request.is("Commit") && request.text().contains("contended"))
        .always(
            (request, server) ->
                CommitRequest.parseFrom(request.body()).getMutationsCount() > 1
                    ? request.error("ABORTED", "too much contention")
                    : server.send(request.body()));
    store.putAll(rows(64, n -> n == 23 ? "contended" : n));
    assertThat(store.count(Query.of("Row"))).isEqualTo(64);
    assertThat(proxy.count("Commit")).isLessThan(20);
  }

  @Test
  void anAbortedNativeTransactionIsNamedWhenItIsBegunAgain() {
    List<CommitRequest> aborted = new CopyOnWriteArrayList<>();
    List<LookupRequest> lookups = new CopyOnWriteArrayList<>();
    proxy
        .on("Commit")
        .once(
            (request, server) -> {
              aborted.add(CommitRequest.parseFrom(request.body()));
              return request.error("ABORTED", "too much contention");
            });
    proxy
        .on("Lookup")
        .always(
            (request, server) -> {
              lookups.add(LookupRequest.parseFrom(request.body()));
              return server.send(request.body());
            });
    store.transact(tx -> tx.put(row(2, tx.get(KEY).isPresent())));
    assertThat(
            lookups
                .get(2)
                .getReadOptions()
                .getNewTransaction()
                .getReadWrite()
                .getPreviousTransaction())
        .isEqualTo(aborted.get(0).getTransaction());
  }

  @Test
  void aMaskedLookupWithoutVersionsIsNotTakenForAbsence() {
    Store rival = fixture.open(Schema.of());
    proxy
        .on("Lookup")
        .always(
            (request, server) -> {
              var reply = server.send(request.body());
              var found = LookupResponse.parseFrom(reply.body()).toBuilder();
              if (LookupRequest.parseFrom(request.body()).hasPropertyMask()) {
                found.getFoundBuilderList().forEach(entity -> entity.clearVersion());
              }
              return reply.withBody(found.build().toByteArray());
            });
    store.transact(
        tx -> {
          boolean present = tx.get(KEY).isPresent();
          if (!present) {
            rival.put(row(1, 1));
          }
          tx.put(row(2, present));
        });
    assertThat(store.get(Key.of("Row", 2))).contains(row(2, true));
  }

  @Test
  void anInternalErrorIsRetriedOnceAndAnExhaustedQuotaNever() {
    proxy.on("Lookup").times(3, Fault.error("INTERNAL", "internal"));
    assertThatThrownBy(() -> store.get(KEY)).isExactlyInstanceOf(StoreException.class);
    assertThat(store.get(KEY)).isEmpty();
    proxy.on("Lookup").always(Fault.error("RESOURCE_EXHAUSTED", "Quota exceeded."));
    assertThatThrownBy(() -> store.get(KEY))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("Quota");
    assertThat(proxy.count()).isEqualTo(5);
  }

  @Test
  void aDatabaseWithEntityGroupsTakesBatchesAndNamesItsMode() {
    proxy
        .on("Commit")
        .always(
            (request, server) ->
                CommitRequest.parseFrom(request.body()).getMutationsCount() > 25
                    ? request.error(
                        "INVALID_ARGUMENT",
                        "operating on too many entity groups in a single transaction.")
                    : server.send(request.body()));
    store.putAll(rows(30, n -> n));
    assertThatThrownBy(() -> store.transact(tx -> tx.putAll(rows(30, n -> n))))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("OPTIMISTIC_WITH_ENTITY_GROUPS");
  }

  @Test
  void aTimeoutHasAShortMessage() {
    Hold hold = Hold.request();
    proxy.on("Lookup").once(hold);
    try (Backend backend = Backend.open(fixture.url())) {
      assertThatThrownBy(
              () ->
                  backend.lookup(
                      List.of(KEY), Consistency.STRONG, Call.within(Duration.ofMillis(100))))
          .isInstanceOf(UnavailableException.class)
          .hasMessageNotContaining("Future");
    }
    hold.release();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNAVAILABLE", "DEADLINE_EXCEEDED", "INTERNAL", "CANCELLED", "UNKNOWN"})
  void aCommitThatMayHaveLandedIsNot(String code) {
    proxy.on("Commit").once(Fault.errorAfterApplying(code, "lost"));
    assertThatThrownBy(() -> store.insert(row(1, 1))).isInstanceOf(CommitUnknownException.class);
    assertThat(proxy.count("Commit")).isEqualTo(1);
  }

  @Test
  void anExpiredNativeTransactionIsRolledBackAndBegunAgain() {
    store.put(row(1, 1));
    proxy
        .on("Commit")
        .once(
            Fault.error(
                "INVALID_ARGUMENT",
                "The referenced transaction has expired or is no longer valid."));
    store.transact(tx -> tx.put(row(2, tx.get(KEY).orElseThrow().get("v"))));
    assertThat(store.get(Key.of("Row", 2))).contains(row(2, 1));
    assertThat(proxy.count("Rollback")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"PERMISSION_DENIED", "UNAUTHENTICATED", "NOT_FOUND", "FAILED_PRECONDITION"})
  void aRefusalIsReportedAtOnceWithItsCause(String code) {
    proxy.onAny().always(Fault.error(code, "the server's reason"));
    for (Runnable call : List.<Runnable>of(() -> store.get(KEY), () -> store.put(row(1, 1)))) {
      assertThatThrownBy(call::run)
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("the server's reason")
          .hasCauseInstanceOf(ApiException.class);
    }
    assertThat(proxy.count()).isEqualTo(2);
  }

  @Test
  void anIndexThatIsStillBuildingFailsTheQuery() {
    proxy
        .on("RunQuery")
        .once(
            Fault.error("FAILED_PRECONDITION", "The index for this query is not ready to serve."));
    assertThatThrownBy(() -> store.list(BY_VALUE))
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining("index.yaml");
  }

  @Test
  void aCompositeIndexThatWasNotDeployedFailsTheQuery() {
    try (Fixture other = new Fixture(Emulators.DATASTORE)) {
      Store declared = other.open(Schema.of(Index.on("Row").asc("v").desc("n")));
      assertThatThrownBy(() -> declared.list(BY_VALUE.orderByDesc("n")))
          .isInstanceOf(IndexNotReadyException.class);
    }
  }

  @Test
  void aBatchThatTheServerFindsTooBigIsSplit() {
    proxy
        .on("Commit")
        .always(
            (request, server) ->
                CommitRequest.parseFrom(request.body()).getMutationsCount() > 25
                    ? request.error("INVALID_ARGUMENT", "Transaction too big.")
                    : server.send(request.body()));
    store.putAll(rows(100, n -> n));
    assertThat(store.count(Query.of("Row"))).isEqualTo(100);
  }

  @Test
  void oneRefusedOrStaleKeyDoesNotFailItsBatch() {
    store.put(row(2, "first"));
    proxy
        .on(request -> request.is("Commit") && request.text().contains("poison"))
        .always(Fault.error("INVALID_ARGUMENT", "Too many indexed properties"));
    List<WriteResult> results =
        store.write(rows(6, n -> n == 5 ? "poison" : n).stream().map(Write::insert).toList());
    assertThat(results)
        .map(WriteResult::applied)
        .containsExactly(true, false, true, true, false, true);
    assertThat(results.get(4).error()).isInstanceOf(InvalidInputException.class);
    assertThat(store.get(Key.of("Row", 2))).contains(row(2, "first"));
  }

  @Test
  void aBatchIsSplitByItsEncodedSize() {
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    proxy
        .on("Commit")
        .always(
            (request, server) -> {
              sizes.add(request.body().length);
              var reply = CommitResponse.newBuilder();
              CommitRequest.parseFrom(request.body())
                  .getMutationsList()
                  .forEach(mutation -> reply.addMutationResultsBuilder());
              return request.success(reply.build().toByteArray());
            });
    store.putAll(longLists(3, 200_000));
    assertThat(sizes).hasSizeGreaterThan(1).allMatch(size -> size < 4 << 20);
  }

  @Test
  void aTransactionTooLargeOnceEncodedIsRefusedUnsent() {
    List<Entity> lists = longLists(2, 800_000);
    assertThatThrownBy(() -> store.transact(tx -> tx.putAll(lists)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("10 MiB");
    assertThat(proxy.count("Commit")).isZero();
  }

  /** Each null counts one byte against Kindred's limits, and takes seven on the wire. */
  private static List<Entity> longLists(int count, int length) {
    return LongStream.rangeClosed(1, count)
        .mapToObj(
            n ->
                Entity.builder(Key.of("Row", n))
                    .setUnindexed("list", Collections.nCopies(length, null))
                    .build())
        .toList();
  }

  @Test
  void aWriteThatFindsNoServerIsKnownNotToBeApplied() {
    try (Backend backend = Backend.open(fixture.url())) {
      proxy.close();
      var outcome =
          backend.commit(
              List.of(Mutation.delete(KEY)), Catalog.EMPTY, Call.within(Duration.ofSeconds(30)));
      assertThat(outcome.status()).isEqualTo(Outcome.Status.NOT_APPLIED);
    }
  }
}
