package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.IndexState;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.FeedRecords;
import dev.kindred.spi.support.SystemRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Restoring and copying into stores that hold something else, and telling what differs. */
class RestoreTest extends CliTestBase {
  private static final Index UNIQUE = Index.on("User").equalTo("mail").unique();

  private String file;
  private Cli target;

  @BeforeEach
  void fill() {
    file = folder.resolve("backup.jsonl").toString();
    target = cli.other("target.db");
    change(cli, store -> store.putAll(List.of(user(1, "a"), user(2, "b"), user(3, "c"))));
  }

  @Test
  void aUniqueIndexThatIsBuildingOverADuplicateIsLeftBuilding() {
    change(cli, store -> store.put(user(4, "a")));
    assertThatThrownBy(() -> declare(cli, UNIQUE)).isInstanceOf(IndexNotReadyException.class);
    cli.out("backup", file);
    assertThat(target.run("restore", file).succeeded().err()).contains("left BUILDING", "User:4");
    Cli copy = cli.other("copy.db");
    cli.out("copy", "--to", copy.url());
    change(cli, store -> store.delete(Key.of("User", 4)));
    declare(cli, UNIQUE);
    cli.run("restore", file).failed(Exit.NOT_CONFIRMED, "unfinished");
    cli.out("restore", file, "-y");

    for (Cli each : List.of(target, copy, cli)) {
      assertThat(each.column("User", "mail")).containsExactly("a", "b", "c", "a");
      change(
          each,
          store ->
              assertThat(store.admin().status())
                  .containsExactly(entry(UNIQUE, IndexState.BUILDING)));
    }
  }

  @Test
  void uniqueValuesThatWereSwappedAreRestoredInPlace() {
    declare(cli, UNIQUE);
    cli.out("backup", file);
    change(
        cli,
        store ->
            store.transact(tx -> tx.putAll(List.of(user(1, "b"), user(2, "c"), user(3, "a")))));
    cli.out("restore", file, "-y");
    assertThat(cli.column("User", "mail")).containsExactly("a", "b", "c");
    change(
        cli,
        store ->
            assertThatThrownBy(() -> store.put(user(9, "b")))
                .isInstanceOf(DuplicateValueException.class));
  }

  @Test
  void uniqueValuesThatWentRoundMoreEntitiesThanACommitHoldsAreRestoredInPlace() {
    List<Entity> before =
        LongStream.rangeClosed(1, 120).mapToObj(id -> user(id, "m" + id)).toList();
    change(cli, store -> store.putAll(before));
    declare(cli, UNIQUE);
    cli.out("backup", file);
    change(
        cli,
        store -> {
          store.deleteAll(before.stream().map(Entity::key).toList());
          store.putAll(
              LongStream.rangeClosed(1, 120)
                  .mapToObj(id -> user(id, "m" + (id % 120 + 1)))
                  .toList());
        });
    cli.out("restore", file, "-y");
    assertThat(cli.all("User")).isEqualTo(before);
  }

  @Test
  void aUniqueValueOfAnEntityThatTheFileLacksStopsAllButReplace() {
    declare(cli, UNIQUE);
    cli.out("backup", file);
    change(
        cli,
        store ->
            store.transact(tx -> tx.putAll(List.of(user(1, "x"), user(3, "z"), user(9, "c")))));
    cli.run("restore", file, "-y")
        .failed(Exit.BAD_INPUT, "Nothing was written", "User:3", "User:9");
    assertThat(cli.column("User", "mail")).containsExactly("x", "b", "z", "c");
    cli.out("restore", file, "--replace", "-y");
    assertThat(cli.column("User", "mail")).containsExactly("a", "b", "c");
  }

  @Test
  void anImportWithADuplicateWritesNothing() {
    declare(cli, UNIQUE);
    cli.load("users.csv", "id,mail\n7,x\n8,x\n", "--kind", "User", "--key", "id")
        .failed(Exit.BAD_INPUT, "line 3", "User:8 has the same mail as User:7");
    assertThat(cli.all("User")).hasSize(3);
  }

  @Test
  void replaceDeletesWhatTheBackupLacksButNoSecret() {
    cli.out("backup", file);
    Key secret = SystemKeys.of("CursorSecret", "later");
    Key task = SystemKeys.of("Task", "later");
    List<Key> later = List.of(Key.of("User", 9), Key.of("Note", 1).inNamespace("n"), task, secret);
    change(cli, store -> later.forEach(key -> store.system().put(Entity.builder(key).build())));
    cli.out("restore", file);
    cli.run("restore", file, "--replace").failed(Exit.NOT_CONFIRMED, "deletes 3 entities");
    cli.out("restore", file, "--replace", "-y");
    change(cli, store -> assertThat(store.system().getAll(later)).containsOnlyKeys(secret));
    assertThat(cli.out("diff", cli.url(), file)).isEmpty();

    cli.out("copy", "--kind", "User", "--to", target.url());
    change(target, store -> assertThat(store.system().get(secret)).isPresent());
  }

  @Test
  void aFeedHearsOfWhatARestoreDeletesAndKeepsItsOwnRecords() {
    try (Store store = Store.open(cli.url(), Schema.feed("sync", "User"))) {
      store.applySchema();
      store.put(user(1, "a"));
    }
    FeedRecords feed = new FeedRecords("sync", "User");
    Key lease = feed.leasesOf(feed.noticeOf(Key.of("User", 1)));
    change(cli, store -> store.system().put(Entity.builder(lease).set("number", 1).build()));
    cli.out("backup", file);
    Entity later = Entity.builder(lease).set("number", 2).build();
    change(cli, store -> store.system().putAll(List.of(later, user(9, "z"))));

    cli.out("restore", file, "--replace", "-y");
    cli.out("copy", "--to", target.url());
    for (Cli each : List.of(cli, target)) {
      change(
          each,
          store -> {
            assertThat(store.system().get(lease)).contains(later);
            assertThat(store.system().get(feed.noticeOf(Key.of("User", 9)))).isPresent();
          });
      assertThat(each.out("diff", each.url(), file)).isEmpty();
    }
  }

  @Test
  void replaceWithAnExportTouchesOnlyItsKinds() {
    cli.out("export", "--kind", "User", "-o", file);
    change(
        cli,
        store -> store.putAll(List.of(user(9, "z"), Entity.builder(Key.of("Note", 1)).build())));
    cli.out("restore", file, "--replace", "-y");
    assertThat(cli.all("User")).hasSize(3);
    assertThat(cli.all("Note")).hasSize(1);
    assertThat(cli.out("diff", file, cli.url())).isEmpty();
  }

  @Test
  void aStoppedCopyIsWholeInAnotherTargetAndFollowsWhatChangedSince() throws IOException {
    Cli dying =
        HookedProvider.hook(
            target,
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
                    if (SystemKeys.isSystem(mutations.get(0).key()) && mutations.size() == 1) {
                      return super.write(mutations, catalog, call);
                    }
                    super.write(mutations.subList(0, 2), catalog, call);
                    throw new StoreException("Killed");
                  }
                });
    cli.run("copy", "--to", dying.url()).failed(Exit.FAILED, "Killed");
    Files.delete(folder.resolve("target.db"));
    cli.out("copy", "--to", target.url());
    assertThat(target.column("User", "mail")).containsExactly("a", "b", "c");

    Files.delete(folder.resolve("target.db"));
    cli.run("copy", "--to", dying.url()).failed(Exit.FAILED, "Killed");
    change(cli, store -> store.put(user(1, "changed")));
    assertThat(cli.run("copy", "--to", target.url(), "-y").succeeded().err())
        .contains("held 1 entity of them already");
    assertThat(target.column("User", "mail")).containsExactly("changed", "b", "c");
    assertThat(cli.run("copy", "--to", target.url(), "-y", "--restart").succeeded().err())
        .doesNotContain("already");

    change(cli, store -> store.delete(Key.of("User", 2)));
    assertThat(cli.run("copy", "--to", target.url(), "-y").succeeded().err())
        .contains("also holds 1 entity", "--replace");
    cli.out("copy", "--to", target.url(), "-y", "--replace");
    assertThat(cli.out("diff", cli.url(), target.url())).isEmpty();
  }

  @Test
  void anEmptySourceReplacesNothingUnlessThatIsAllowed() throws IOException {
    cli.out("backup", file);
    String good = Files.readString(Path.of(file));
    Cli mistyped = new Cli(folder, "mem:");
    mistyped.run("backup", file, "-y").failed(Exit.NOT_CONFIRMED, "mistyped", "--allow-empty");
    mistyped
        .run("copy", "--to", cli.url(), "--replace", "-y")
        .failed(Exit.NOT_CONFIRMED, "mistyped");
    cli.run("copy", "--to", target.url(), "--namespace", "typo")
        .failed(Exit.NOT_CONFIRMED, "mistyped");
    assertThat(Path.of(file)).hasContent(good);
    assertThat(cli.all("User")).hasSize(3);
    mistyped.run("y\ny\n", true, "backup", file).succeeded();
    mistyped.out("backup", file, "-y", "--allow-empty");
  }

  @Test
  void theEntityWithTheLongestLineRestores() {
    Entity blobs =
        Entity.builder(Key.of("Blobs", 1))
            .setUnindexed("all", Collections.nCopies(Limits.ENTITY_BYTES - 1_000, new byte[0]))
            .build();
    change(cli, store -> store.put(blobs));
    cli.out("backup", file);
    target.out("restore", file);
    assertThat(target.all("Blobs").equals(List.of(blobs))).isTrue();
  }

  @Test
  void aBackupThatRestoreWouldRefuseDoesNotSucceed() {
    try (Backend otherClient = Backend.open(cli.url())) {
      Mutation tooLong = new Mutation.Put(user(4, "x".repeat(2_000)), List.of(), null, 2_000);
      otherClient.commit(List.of(tooLong), Catalog.EMPTY, Call.within(Duration.ofMinutes(1)));
    }
    cli.run("backup", file).failed(Exit.FAILED, "restore will refuse", "User:4");
  }

  @Test
  void diffNamesEachKeyAndItsProperties() {
    cli.out("backup", file);
    change(
        cli,
        store -> {
          store.delete(Key.of("User", 1));
          store.put(user(2, "b").toBuilder().set("age", 3).set("note", null).build());
          store.put(Entity.builder(Key.of("A", "x").child("User", 1)).build());
          store.put(Entity.builder(Key.of("A", 1).inNamespace("n")).build());
        });
    Cli.Result result =
        cli.run("diff", file, cli.url())
            .failed(Exit.DIFFERENT, "1 entity alike, 1 different, 1 only in A, 2 only in B");
    assertThat(result.out().lines())
        .containsExactly("> A:\"x\"/User:1", "< User:1", "! User:2 age, note", "> n@A:1");
    assertThat(cli.run("diff", cli.url(), file, "--namespace", "n").out()).isEqualTo("< n@A:1\n");
    cli.run("diff", cli.url(), file, "--kind", "Usr").failed(Exit.NOT_FOUND, "Neither");
    cli.run("diff", cli.url(), target.url()).failed(Exit.FAILED, "no store");
  }

  @Test
  void upgradeAsksBeforeItShutsTheFirstReleaseOut() {
    assertThat(cli.run("upgrade").succeeded().err()).contains("up to date");
    new Cli(folder, "mem:").run("upgrade", "-y").failed(Exit.NOT_FOUND, "mistyped");
    try (Backend backend = Backend.open(cli.url())) {
      new SystemRecords(backend)
          .update(
              SystemKeys.CATALOG,
              stored -> Catalog.fromEntity(stored).withEra(Catalog.Era.RELEASED).toEntity(),
              Call.within(Duration.ofMinutes(1)));
    }
    cli.run("upgrade").failed(Exit.NOT_CONFIRMED, "first release");
    cli.out("upgrade", "-y");
    change(
        cli,
        store ->
            assertThat(store.admin().toolkit().catalog().era()).isEqualTo(Catalog.Era.CURRENT));
  }

  private static void declare(Cli cli, Index index) {
    try (Store store = Store.open(cli.url(), Schema.of(index))) {
      store.applySchema();
    }
  }

  private static void change(Cli cli, Consumer<Store> change) {
    try (Store store = cli.open()) {
      store.applySchema();
      change.accept(store);
    }
  }

  private static Entity user(long id, String mail) {
    return Entity.builder(Key.of("User", id)).set("mail", mail).build();
  }
}
