package dev.kindred.patterns;

import java.time.Duration;

/**
 * How far a {@link ChangeFeed} is behind.
 *
 * @param backlog the keys with a change that is not delivered yet
 * @param failing those of them whose last delivery failed
 * @param lag the longest wait among those keys, counted from each key's latest change
 */
public record FeedStatus(String name, long backlog, long failing, Duration lag) {}
