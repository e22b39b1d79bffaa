package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Declaration;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Every backup that exits 0 restores, into an empty store and in place, whatever the entities and
 * the state of the catalog. {@code -Dbackups=N} tries more stores.
 */
class BackupPropertyTest extends CliTestBase {
  private static final List<String> KINDS = List.of("A", "no: \"yes\" #\n", "Receipt");
  private static final List<String> NAMESPACES = List.of("", "n");
  private static final List<String> PROPERTIES = List.of("a", "null", "e.a");

  private Random random;

  @Test
  void everyBackupRestores() {
    int unfinished = 0;
    for (int seed = 0; seed < Integer.getInteger("backups", 20); seed++) {
      random = new Random(seed);
      try {
        unfinished += backUpAndRestore(seed) ? 1 : 0;
      } catch (AssertionError e) {
        throw new AssertionError("With the seed " + seed + ": " + e.getMessage(), e);
      }
    }
    assertThat(unfinished)
        .as("stores with an index that their entities do not fit")
        .isGreaterThan(3);
  }

  private boolean backUpAndRestore(int seed) {
    Cli source = inMemory();
    Cli target = inMemory();
    String file = folder.resolve(seed + ".jsonl").toString();
    for (int step = random.nextInt(8); step >= 0; step--) {
      write(source);
      changeCatalog(source);
    }
    source.out("backup", file, "--allow-empty");
    List<Entity> before = values(source);
    Schema schema = schema(source);

    String said = target.run("restore", file).succeeded().err();
    assertThat(values(target)).isEqualTo(before);
    assertThat(schema(target)).isEqualTo(schema);
    target.out("diff", source.url(), target.url());

    write(source);
    source.out("restore", file, "--replace", "--yes");
    assertThat(values(source)).isEqualTo(before);
    source.out("diff", source.url(), file);
    return said.contains("left BUILDING");
  }

  private Cli inMemory() {
    Backend shared = Backend.open("mem:");
    return HookedProvider.hook(new Cli(folder, "mem:"), unused -> shared);
  }

  /** Declares something, cancels its build or lets it fail; or begins to drop an index. */
  private void changeCatalog(Cli cli) {
    String kind = pick(KINDS);
    String property = pick(PROPERTIES);
    Index on = Index.on(kind);
    Declaration declaration =
        pick(
            List.of(
                on.equalTo(property).unique(),
                on.equalTo(property).unique(),
                on.asc(property).typed(property, ValueType.DOUBLE),
                on.desc(property).eventual(),
                on.ancestor().equalTo("a").asc("null").reversible(),
                Schema.feed("sync", kind),
                Schema.guarded(kind),
                Schema.shared(kind)));
    boolean cancelled = random.nextInt(4) == 0;
    BulkOptions options = BulkOptions.defaults().cancelWhen(() -> cancelled);
    try (Store store = Store.open(cli.url(), Schema.of(declaration))) {
      store.admin().applySchema(options);
    } catch (StoreException ignored) {
      // An unfinished change is a state to be backed up.
    }
    if (random.nextInt(6) == 0) {
      try (Backend backend = Backend.open(cli.url())) {
        new SystemRecords(backend)
            .update(
                SystemKeys.CATALOG,
                stored -> stored == null ? null : dropping(Catalog.fromEntity(stored)),
                Call.within(Duration.ofMinutes(1)));
      }
    }
  }

  private static Entity dropping(Catalog catalog) {
    List<Catalog.Entry> entries = new ArrayList<>(catalog.entries());
    if (!entries.isEmpty()) {
      entries.set(
          0,
          new Catalog.Entry(entries.get(0).index(), Catalog.State.DROPPING, entries.get(0).slot()));
    }
    return catalog.withEntries(entries).next().toEntity();
  }

  private void write(Cli cli) {
    try (Store store = cli.open()) {
      for (int i = 0; i < 30; i++) {
        Key root = Key.of(pick(KINDS), 1 + random.nextInt(4)).inNamespace(pick(NAMESPACES));
        Key key = random.nextInt(4) == 0 ? root.child(pick(KINDS), "\uD83D\uDE00/ ") : root;
        try {
          if (random.nextInt(5) == 0) {
            store.delete(key);
          } else {
            store.put(
                Entity.builder(key)
                    .set("a", value(), random.nextBoolean())
                    .set("null", value(), random.nextBoolean())
                    .set("e", Entity.embedded().set("a", value()).build())
                    .build());
          }
        } catch (InvalidInputException | DuplicateValueException ignored) {
          // The store's own refusal leaves it as valid as before.
        }
      }
    }
  }

  private Object value() {
    return random.nextBoolean()
        ? (Object) (double) random.nextInt(5)
        : pick(
            Arrays.asList(
                null,
                1L,
                -0.0,
                Double.NaN,
                " \0\r\n\u2028",
                "x".repeat(2_000),
                new byte[] {1},
                Instant.EPOCH,
                Key.of("K", 1),
                new GeoPoint(1, 2),
                List.of(),
                List.of(1.0, 2.0),
                LongStream.range(0, 120).boxed().toList()));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Every entity, without the marks that an index clears. */
  private static List<Entity> values(Cli cli) {
    List<Entity> all = new ArrayList<>();
    try (Store store = cli.open()) {
      for (String namespace : NAMESPACES) {
        for (String kind : KINDS) {
          for (Entity entity : store.list(Query.of(kind).inNamespace(namespace))) {
            Entity.Builder plain = Entity.builder(entity.key());
            entity.names().forEach(name -> plain.set(name, entity.get(name)));
            all.add(plain.build());
          }
        }
      }
    }
    return all;
  }

  private static Schema schema(Cli cli) {
    try (Store store = cli.open()) {
      return store.admin().storedSchema();
    }
  }
}
