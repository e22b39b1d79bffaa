package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.ReadOnlyBackend;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When a store seals its cursors, and where their secrets go. */
class CursorSecretsTest {
  private static final Query NOTES = Query.of("Note");
  private static final Query SECRETS = Query.of(CursorSeal.KIND).inNamespace(SystemKeys.NAMESPACE);

  @Test
  void copyingRecordsAddsSecretsAndReplacesNone() {
    try (Store source = filled(new InMemoryBackend());
        Store target = filled(new InMemoryBackend())) {
      Cursor theirs = first(source);
      Cursor own = first(target);
      assertThatThrownBy(() -> target.page(NOTES, 1, theirs)).hasMessageContaining("another store");
      target.system().putAll(source.system().list(SECRETS));
      assertResumes(target, theirs);
      assertResumes(target, own);
    }
  }

  @Test
  void aStoreOfTheFirstReleaseSealsOnceItIsUpgraded() {
    Backend backend = new InMemoryBackend();
    Entity released =
        Catalog.EMPTY
            .withTimes(Duration.ofMillis(50), Duration.ofSeconds(1))
            .withEra(Catalog.Era.RELEASED)
            .next()
            .toEntity();
    new SystemRecords(backend)
        .update(SystemKeys.CATALOG, none -> released, Call.within(Duration.ofMinutes(1)));
    try (Store store = filled(backend)) {
      Cursor plain = first(store);
      assertThat(format(plain)).isEqualTo(1);
      assertThat(store.system().count(SECRETS)).isZero();
      store.admin().upgrade();
      assertThat(format(first(store))).isEqualTo(2);
      assertResumes(store, plain);
    }
  }

  @Test
  void aProcessThatMayOnlyReadUsesTheSecretThatApplySchemaMade() {
    Backend backend = new InMemoryBackend();
    try (Store writer = filled(backend);
        Store reader = Store.open(new ReadOnlyBackend(backend), Schema.of())) {
      assertThatThrownBy(() -> first(reader))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("applySchema()");
      writer.applySchema();
      assertResumes(writer, first(reader));
    }
  }

  @Test
  void aSecretThatARestoreRemovedIsPutBack() {
    Backend backend = new InMemoryBackend();
    try (Store store = filled(backend)) {
      first(store);
      List<Entity> secrets = store.system().list(SECRETS);
      store.system().delete(secrets.get(0).key());
      new SystemRecords(backend)
          .update(
              SystemKeys.CATALOG,
              stored -> Catalog.fromEntity(stored).next().toEntity(),
              Call.within(Duration.ofMinutes(1)));
      store.admin().status(); // reads the catalog, as the end of its lease would

      first(store);
      assertThat(store.system().list(SECRETS)).isEqualTo(secrets);
    }
  }

  @Test
  void aShortSecretIsRefusedAndNotShown() {
    assertThatThrownBy(() -> StoreOptions.defaults().cursorSecret("hunter2"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageNotContaining("hunter2");
  }

  private static Store filled(Backend backend) {
    Store store = Store.open(backend, Schema.of());
    store.putAll(
        List.of(
            Entity.builder(Key.of("Note", 1)).build(), Entity.builder(Key.of("Note", 2)).build()));
    return store;
  }

  private static Cursor first(Store store) {
    return store.page(NOTES, 1).next().orElseThrow();
  }

  private static int format(Cursor cursor) {
    return Base64.getUrlDecoder().decode(cursor.toString())[0];
  }

  private static void assertResumes(Store store, Cursor cursor) {
    assertThat(store.page(NOTES, 1, cursor).items())
        .extracting(Entity::key)
        .containsExactly(Key.of("Note", 2));
  }
}
