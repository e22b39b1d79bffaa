package dev.kindred.benchmarks.features;

import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Revision;
import dev.kindred.Store;
import dev.kindred.Unindexed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/**
 * An input: so many notes in five teams, with a body and tags of some size.
 *
 * @param page how many results a page has
 */
record Notes(String name, int count, int bodyLength, int tags, int page) {
  static final Notes SMALL = new Notes("small", 100, 50, 1, 10);
  static final Notes LARGE = new Notes("large", 10_000, 2_000, 20, 100);

  static final int DRAFTS = 100;
  static final Index BY_RANK = Index.on("Note").equalTo("team").desc("rank").reversible();
  static final Query RANKED = Query.of("Note").orderByDesc("rank");
  static final Query TEAM = RANKED.eq("team", "team-1");

  private static final Instant UNTIL = Instant.parse("2200-01-01T00:00:00Z");

  /** What most cases store. */
  public record Note(
      @Id long id,
      String team,
      long rank,
      String code,
      Instant until,
      List<String> tags,
      @Unindexed String body) {
    Note raised() {
      return new Note(id, team, rank + 1, code, until, tags, body);
    }

    Entity toEntity() {
      return Entity.builder(Key.of("Note", id))
          .set("team", team)
          .set("rank", rank)
          .set("code", code)
          .set("until", until)
          .set("tags", tags)
          .setUnindexed("body", body)
          .build();
    }
  }

  /** A note's text under a revision. */
  public record Draft(@Id long id, long rank, @Unindexed String body, @Revision String revision) {
    Draft raised() {
      return new Draft(id, rank + 1, body, revision);
    }
  }

  long anyId(SplittableRandom random) {
    return 1L + random.nextInt(count);
  }

  /** A note with a new rank, and a new code that no other has. */
  Note note(long id) {
    long rank = ThreadLocalRandom.current().nextInt(1_000_000);
    return new Note(
        id,
        "team-" + id % 5,
        rank,
        id + "/" + rank,
        UNTIL,
        Collections.nCopies(tags, "urgent"),
        "x".repeat(bodyLength));
  }

  void load(Store store) {
    List<Entity> all = new ArrayList<>();
    for (long id = 1; id <= count; id++) {
      Note note = note(id);
      all.add(note.toEntity());
      if (id <= DRAFTS) {
        all.add(
            Entity.builder(Key.of("Draft", id))
                .set("rank", 0)
                .setUnindexed("body", note.body)
                .build());
      }
    }
    store.putAll(all);
  }
}
