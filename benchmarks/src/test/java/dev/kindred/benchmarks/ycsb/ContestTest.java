package dev.kindred.benchmarks.ycsb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.scalar.db.api.DistributedTransactionManager;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.peers.ScalarDb;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContestTest {
  private static final WallClock ONCE = new WallClock(0, 1);

  /** ScalarDB runs without most of its declared dependencies, so this also guards that list. */
  @Test
  void soundBindingsPassEveryWorkload() throws Exception {
    try (TempFolder folder = new TempFolder();
        Store store = Store.open("mem:", Schema.of());
        DistributedTransactionManager manager =
            ScalarDb.CONSENSUS_COMMIT.open(
                folder.path(), Binding.TABLE, ScalarDbBinding.columns())) {
      Contest contest =
          new Contest(List.of(new KindredBinding(store), new ScalarDbBinding(manager)), 20);

      for (Workload workload : Workload.values()) {
        contest.check(workload, 20);
        assertThat(contest.rates(workload, 20, ONCE)).containsOnlyKeys("Kindred", "ScalarDB");
      }
      contest.checkContents();
    }
  }

  @Test
  void aBindingThatDropsTimedUpdatesIsCaught() throws Exception {
    Model forgetful =
        new Model() {
          @Override
          void set(String key, int field, String value) {}
        };
    Contest contest = new Contest(List.of(forgetful), 20);
    contest.checkContents();
    contest.rates(Workload.A, 200, ONCE);

    assertThatThrownBy(contest::checkContents).hasMessageContaining("wrong answer");
  }

  @Test
  void aWorkloadHasOnlyItsOwnOperations() throws Exception {
    List<Call> calls = new Recorder(Workload.E, 100, 10_000).next(10_000);

    assertThat(calls).hasOnlyElementsOfTypes(Call.Scan.class, Call.Insert.class);
    assertThat(calls.stream().filter(Call.Insert.class::isInstance).count()).isBetween(350L, 650L);
  }
}
