package dev.kindred.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Rate;
import dev.kindred.Usage;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
  private final Usage usage = new Usage();
  private long now;

  private RateLimiter limiter(Rate rate) {
    return new RateLimiter(rate, usage, () -> now);
  }

  /** The entities let through in so many seconds, by a backend that takes 10,000 a second. */
  private long run(RateLimiter limiter, int seconds, boolean throttled) {
    long entities = 0;
    for (long end = now + seconds * 1_000_000_000L; now < end; entities += 10) {
      Access.MODEL.count(usage, 0, 0, 0, throttled ? 1 : 0);
      now += Math.max(limiter.reserve(10), 1_000_000);
    }
    return entities;
  }

  @Test
  void followsTheRamp() {
    RateLimiter limiter = limiter(Rate.rampUp());
    assertThat(run(limiter, 300, false)).isBetween(149_900L, 150_100L);
    assertThat(run(limiter, 300, false)).isBetween(224_900L, 225_100L);
  }

  @Test
  void slowsDownWhileThrottledEvenWithoutALimitAndRecovers() {
    RateLimiter limiter = limiter(Rate.unlimited());
    assertThat(run(limiter, 10, false)).isEqualTo(100_000);
    run(limiter, 10, true);
    assertThat(limiter.perSecond()).isBetween(10.0, 1_000.0);
    run(limiter, 90, false);
    assertThat(run(limiter, 10, false)).isEqualTo(100_000);
  }

  @Test
  void idleTimeBuysNoBurstAndUnusedTurnsComeBack() {
    RateLimiter limiter = limiter(Rate.perSecond(100));
    now += Duration.ofHours(1).toNanos();
    assertThat(limiter.reserve(100)).isZero();
    limiter.refund(50);
    assertThat(limiter.reserve(1)).isEqualTo(500_000_000);
  }

  @Test
  void aBatchThatWasSizedBeforeThrottlingHoldsOthersUpOnlyForSeconds() {
    RateLimiter limiter = limiter(Rate.unlimited());
    int batch = limiter.batchSize(7_200);
    Access.MODEL.count(usage, 10, 0, 0, 10);
    assertThat(limiter.reserve(batch)).isZero();
    assertThat(Duration.ofNanos(limiter.reserve(1))).isEqualTo(Duration.ofSeconds(5));

    RateLimiter steady = limiter(Rate.perSecond(10));
    assertThat(steady.reserve(600)).isZero();
    assertThat(Duration.ofNanos(steady.reserve(1))).isEqualTo(Duration.ofMinutes(1));
  }

  @Test
  void strayRetriesAreNotThrottling() {
    RateLimiter limiter = limiter(Rate.unlimited());
    for (int i = 0; i < 3; i++) {
      Access.MODEL.count(usage, 5, 0, 0, 1);
      assertThat(run(limiter, 5, false)).isEqualTo(50_000);
    }
    for (int i = 0; i < 10; i++) {
      Access.MODEL.count(usage, 1_000, 0, 0, 5);
      assertThat(run(limiter, 1, false)).isEqualTo(10_000);
    }
  }

  @Test
  void earlyThrottlingCutsThePaceThatWasReached() {
    RateLimiter limiter = limiter(Rate.unlimited());
    for (int i = 0; i < 100; i++) {
      now += Math.max(limiter.reserve(10), 1_000_000);
    }
    Access.MODEL.count(usage, 10, 0, 0, 10);
    assertThat(limiter.perSecond()).isBetween(6_900.0, 7_100.0);
  }
}
