package dev.kindred.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LeasesTest {
  private static final long SECOND = 1_000_000_000;

  private long nanos = -5 * SECOND;
  private long millis = 1_700_000_000_000L;
  private final Leases leases = new Leases(() -> nanos, () -> millis);

  private void aSecondPasses() {
    nanos += SECOND;
    millis += 1_000;
  }

  @Test
  void aLeaseAgesWithTheMonotonicClock() {
    long start = leases.now();
    aSecondPasses();
    millis += 20;
    assertThat(leases.age(start)).isEqualTo(SECOND);
  }

  @Test
  void aRestoredSnapshotTrustsOnlyWhatItReadsAfterwards() {
    long before = leases.now();
    aSecondPasses();
    millis += 60_000;
    long after = leases.now();
    aSecondPasses();
    assertThat(leases.age(before)).isEqualTo(Long.MAX_VALUE);
    assertThat(leases.age(after)).isEqualTo(SECOND);
  }

  @Test
  void aWallClockThatIsSetBackNeitherLengthensALeaseNorHidesALaterJump() {
    long start = leases.now();
    aSecondPasses();
    millis -= 3_600_000;
    assertThat(leases.age(start)).isEqualTo(SECOND);
    millis += 2_000;
    assertThat(leases.age(start)).isEqualTo(Long.MAX_VALUE);
  }
}
