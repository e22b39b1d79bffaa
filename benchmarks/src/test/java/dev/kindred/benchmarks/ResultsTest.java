package dev.kindred.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
  @Test
  void aSuiteReplacesOnlyItsOwnRows(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("results.csv");
    Results stale = new Results("a");
    stale.lowerIsBetter("old", "H2", 1, 1, "ms", 1);
    stale.writeTo(file);
    Results other = new Results("b");
    other.higherIsBetter("10,000 puts", "H2", 30_001, 10_000, "ops/s", 2);
    other.figure("heap", 900, "bytes");
    other.writeTo(file);
    Results fresh = new Results("a");
    fresh.lowerIsBetter("get", "H2", 2, 3, "ns/op", 2);
    fresh.writeTo(file);

    assertThat(Files.readAllLines(file))
        .containsExactly(
            "suite,case,peer,ours,theirs,unit,ratio,target",
            "a,get,H2,2,3,ns/op,1.5,2",
            "b,\"10,000 puts\",H2,30001,10000,ops/s,3,2",
            "b,heap,,900,,bytes,,");
    assertThat(fresh.table()).endsWith("MISSED");
    assertThat(stale.table()).endsWith("met");
  }
}
