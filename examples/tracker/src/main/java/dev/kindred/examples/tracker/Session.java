package dev.kindred.examples.tracker;

import dev.kindred.Unindexed;
import java.time.Instant;
import org.springframework.data.annotation.Id;

/** Who has signed in, and until when. */
// doc:start tracker-session
record Session(@Id String token, String user, @Unindexed Instant until) {}
// doc:end
