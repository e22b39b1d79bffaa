package dev.kindred.migration;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * The state of one group.
 *
 * @param copied about how many entities the backfill has read
 * @param pending commits that the mirror has yet to receive, counted up to 10,000
 * @param lag the age of the oldest of those, by its writer's clock
 * @param shadowReads sampled keys that the application's processes compared on both sides
 * @param entangledKinds kinds outside the group that were seen in one transaction with it
 * @param verifyAge the time since a verify or repair last ended, if one has
 */
public record GroupStatus(
    KindGroup group,
    Phase phase,
    long copied,
    long pending,
    Duration lag,
    Verification verification,
    long shadowReads,
    Set<String> entangledKinds,
    Optional<Duration> verifyAge) {}
