package dev.kindred.datastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.datastore.Datastore;
import com.googlecode.objectify.ObjectifyFactory;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.datastore.RandomClasses.Family;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Generated classes through the real Objectify and through Kindred: each is either refused, or
 * stored alike and loaded alike by both. {@code -Dfamilies=N} and {@code -Dseed=N} try others.
 */
class ObjectifyGeneratedTest {
  private static final int FAMILIES = Integer.getInteger("families", 20);

  @AutoClose private final Fixture fixture = new Fixture(Emulators.DATASTORE);
  private final Datastore datastore = fixture.vendorClient();
  private final DatastoreKeys keys = DatastoreKeys.of(datastore);
  private final RandomClasses classes =
      new RandomClasses(
          Long.getLong("seed", 1),
          id -> com.googlecode.objectify.Key.create(keys.toNative(Key.of("Other", id))));

  @Test
  void bothLibrariesStoreAndLoadAlike(@TempDir Path folder) throws Exception {
    List<Family> families = classes.compile(FAMILIES, folder);
    ObjectifyFactory factory = new ObjectifyFactory(datastore);
    for (Family family : families) {
      factory.register(family.root());
      family.subclasses().forEach(factory::register);
    }
    ObjectifyProfile profile =
        ObjectifyProfile.of(
            factory,
            families.stream()
                .flatMap(family -> family.subclasses().stream())
                .toArray(Class<?>[]::new));
    int compared = 0;
    try (Store store =
        Store.open(
            DatastoreBackend.builder(datastore).open(),
            Schema.of(),
            StoreOptions.defaults().mapping(profile))) {
      for (Family family : families) {
        if (isMapped(profile, family)) {
          compared++;
          for (int i = 0; i < 2; i++) {
            compare(
                factory,
                store.repository(family.root()),
                classes.object(family.root(), family),
                family.source());
          }
        }
      }
    }
    assertThat(compared).isGreaterThan(FAMILIES * 2 / 3);
  }

  private static boolean isMapped(ObjectifyProfile profile, Family family) {
    try {
      profile.mapper(family.root());
      return true;
    } catch (MappingException refused) {
      assertThat(refused).hasMessageContaining("under a condition");
      return false;
    }
  }

  @SuppressWarnings("unchecked")
  private <T> void compare(
      ObjectifyFactory factory, Repository<T> kindred, Object object, String source) {
    var theirKey = factory.run(() -> factory.ofy().save().entity(object).now());
    Key key = keys.fromNative(theirKey.getRaw());
    var theirs = ObjectifyTest.leaves(fixture.getNative(key));
    ObjectifyTest.assertSame(kindred.strict().get(key).orElseThrow(), object);

    kindred.update(key, loaded -> loaded);
    assertThat(ObjectifyTest.leaves(fixture.getNative(key))).as(source).isEqualTo(theirs);

    kindred.delete(key);
    assertThat(kindred.put((T) object)).isEqualTo(key);
    assertThat(ObjectifyTest.leaves(fixture.getNative(key))).as(source).isEqualTo(theirs);
    ObjectifyTest.assertSame(factory.run(() -> factory.ofy().load().key(theirKey).now()), object);
  }
}
