package dev.kindred.datastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.Timestamp;
import com.google.cloud.datastore.Blob;
import com.google.cloud.datastore.Datastore;
import com.google.cloud.datastore.LatLng;
import com.google.datastore.v1.Value;
import com.googlecode.objectify.Key;
import com.googlecode.objectify.ObjectifyFactory;
import com.googlecode.objectify.Ref;
import com.googlecode.objectify.annotation.AlsoLoad;
import com.googlecode.objectify.annotation.Entity;
import com.googlecode.objectify.annotation.Id;
import com.googlecode.objectify.annotation.Ignore;
import com.googlecode.objectify.annotation.IgnoreSave;
import com.googlecode.objectify.annotation.Index;
import com.googlecode.objectify.annotation.OnLoad;
import com.googlecode.objectify.annotation.OnSave;
import com.googlecode.objectify.annotation.Parent;
import com.googlecode.objectify.annotation.Serialize;
import com.googlecode.objectify.annotation.Subclass;
import com.googlecode.objectify.annotation.Unindex;
import com.googlecode.objectify.cache.MemcacheService;
import com.googlecode.objectify.cache.spymemcached.SpyMemcacheService;
import com.googlecode.objectify.condition.IfNull;
import com.googlecode.objectify.condition.IfTrue;
import com.googlecode.objectify.impl.translate.SimpleTranslatorFactory;
import dev.kindred.Converter;
import dev.kindred.MappingException;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Objectify and Kindred on the same classes and the same entities. */
@SuppressWarnings({"UnusedVariable", "UnusedMethod", "JavaUtilDate"})
class ObjectifyTest {
  enum Fuel {
    PETROL,
    POWER
  }

  @Entity
  static class Owner {
    @Id String name;
  }

  static class Engine {
    @Index int power;
    String serial;
  }

  static class Remark {
    String text;
  }

  @Entity(name = "Vehicle")
  static class Car {
    @Parent Key<Owner> owner;
    @Id Long id;
    @Index String plate;
    @Index List<String> tags = new ArrayList<>();

    @Index(IfTrue.class)
    boolean stolen;

    @IgnoreSave(IfNull.class)
    String nickname;

    @IgnoreSave String legacy;

    @AlsoLoad("colour")
    String color;

    @Ignore boolean loaded;
    transient int saves;
    final String constant = "not stored";
    String manual;
    Fuel fuel;
    float weight;
    Date built;
    java.sql.Date sold;
    Instant seen;
    Timestamp checked;
    TimeZone zone;
    byte[] photo;
    Blob scan;
    LatLng parked;
    long[] services;
    Ref<Owner> driver;
    Set<Key<Owner>> former;
    com.google.cloud.datastore.Key raw;
    @Unindex Engine engine;
    List<Remark> remarks;
    Map<Fuel, Long> range;

    @OnSave
    void beforeSave() {
      saves = 1;
    }

    @OnLoad
    void afterLoad() {
      loaded = true;
    }
  }

  @Entity
  static class Animal {
    @Id long id = 1;
  }

  @Subclass(index = true)
  static class Mammal extends Animal {
    boolean furry = true;
  }

  @Subclass(name = "Feline", index = true, alsoLoad = "Kitten")
  static class Cat extends Mammal {
    int lives = 9;
  }

  @AutoClose private final Fixture fixture = new Fixture(Emulators.DATASTORE);
  private final Datastore datastore = fixture.vendorClient();
  private final ObjectifyFactory factory = new ObjectifyFactory(datastore);
  private final DatastoreKeys keys = DatastoreKeys.of(datastore);
  private final ObjectifyProfile profile = ObjectifyProfile.of(factory, Mammal.class, Cat.class);
  @AutoClose private final Store store = openBesideObjectify();

  ObjectifyTest() {
    List.of(Owner.class, Car.class, Animal.class, Mammal.class, Cat.class)
        .forEach(factory::register);
  }

  private Store openBesideObjectify() {
    // doc:start objectify-open
    Schema schema =
        Schema.of(
            Schema.shared("Vehicle", "Animal"),
            dev.kindred.Index.builtIn("Vehicle", "plate", "engine.power"),
            dev.kindred.Index.builtIn("Animal", "^i"));
    StoreOptions options =
        StoreOptions.defaults().mapping(ObjectifyProfile.of(factory, Mammal.class, Cat.class));
    Store store = Store.open(DatastoreBackend.builder(datastore).open(), schema, options);
    store.admin().adopt(schema); // the application already has these indexes
    store.applySchema();
    // doc:end
    return store;
  }

  private Car car(boolean filled) {
    Key<Owner> ann = factory.key(Owner.class, "ann");
    Car car = new Car();
    car.id = 7L;
    if (!filled) {
      return car;
    }
    car.owner = ann;
    car.plate = "B-1";
    car.tags.addAll(List.of("red", "fast"));
    car.stolen = true;
    car.nickname = "Bee";
    car.color = "red";
    car.manual = "x".repeat(2_000);
    car.fuel = Fuel.POWER;
    car.weight = 1.1f;
    car.built = new Date(1_000_000_000_123L);
    car.sold = new java.sql.Date(1_100_000_000_000L);
    car.seen = Instant.ofEpochSecond(1_700_000_000, 123_456_000);
    car.checked = Timestamp.ofTimeMicroseconds(1_234_567);
    car.zone = TimeZone.getTimeZone("Europe/Berlin");
    car.photo = new byte[] {1, 2};
    car.scan = Blob.copyFrom(new byte[2_000]);
    car.parked = LatLng.of(52.5, 13.25);
    car.services = new long[] {3, 1};
    car.driver = factory.ref(ann);
    car.former = Set.of(factory.key(Owner.class, "bob"));
    car.raw = ann.getRaw();
    car.engine = new Engine();
    car.engine.power = 90;
    car.remarks = List.of(new Remark());
    car.remarks.get(0).text = "y".repeat(2_000);
    car.range = Map.of(Fuel.POWER, 400L);
    return car;
  }

  private dev.kindred.Key saveWithObjectify(Object object) {
    return keys.fromNative(factory.run(() -> factory.ofy().save().entity(object).now()).getRaw());
  }

  private Object loadWithObjectify(dev.kindred.Key key) {
    return factory.run(() -> factory.ofy().load().key(Key.create(keys.toNative(key))).now());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachLoadsWhatTheOtherSaved(boolean filled) {
    Car car = car(filled);
    dev.kindred.Key key = saveWithObjectify(car);
    car.loaded = true;
    assertSame(store.repository(Car.class).strict().get(key).orElseThrow(), car);
    store.delete(key);
    assertThat(store.repository(Car.class).put(car(filled))).isEqualTo(key);
    assertSame(loadWithObjectify(key), car);
  }

  static void assertSame(Object actual, Object expected) {
    assertThat(actual)
        .usingRecursiveComparison()
        .withEqualsForType(Object::equals, Ref.class)
        .withEqualsForType(Object::equals, Key.class)
        .withEqualsForType(Object::equals, Blob.class)
        .withEqualsForType(Object::equals, com.google.cloud.datastore.Key.class)
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bothStoreTheSameValuesAndIndexTheSameLeaves(boolean filled) {
    dev.kindred.Key key = saveWithObjectify(car(filled));
    var theirs = leaves(fixture.getNative(key));
    store.repository(Car.class).replace(car(filled));
    var ours = leaves(fixture.getNative(key));
    assertThat(ours).isEqualTo(theirs);
  }

  static Map<String, Value> leaves(com.google.datastore.v1.Entity entity) {
    Map<String, Value> leaves = new TreeMap<>();
    entity.getPropertiesMap().forEach((name, value) -> addLeaves(name, value, leaves));
    return leaves;
  }

  private static void addLeaves(String path, Value value, Map<String, Value> leaves) {
    if (value.hasEntityValue()) {
      if (value.getEntityValue().hasKey()) {
        leaves.put(
            path + " key", Value.newBuilder().setKeyValue(value.getEntityValue().getKey()).build());
      }
      leaves(value.getEntityValue()).forEach((name, leaf) -> leaves.put(path + "." + name, leaf));
    } else if (value.hasArrayValue()) {
      for (int i = 0; i < value.getArrayValue().getValuesCount(); i++) {
        addLeaves(path + "[" + i + "]", value.getArrayValue().getValues(i), leaves);
      }
    } else {
      leaves.put(path, value);
    }
  }

  @Test
  void eachFindsTheOthersChanges() {
    dev.kindred.Key key = saveWithObjectify(car(true));
    // doc:start objectify-use
    Repository<Car> cars = store.repository(Car.class);
    List<Car> strong = cars.list(cars.query().ge("engine.power", 90));
    store.transact(
        tx -> {
          Car car = cars.in(tx).get(key).orElseThrow();
          car.plate = "B-2";
          cars.in(tx).put(car);
        });
    // doc:end
    assertThat(strong).hasSize(1);
    List<Car> found =
        factory.run(
            () ->
                factory
                    .ofy()
                    .load()
                    .type(Car.class)
                    .filter("plate", "B-2")
                    .filter("stolen", true)
                    .list());
    assertThat(found).hasSize(1);
  }

  @Test
  void aTransactionSeesAWriteOfObjectifyAsAConflict() {
    dev.kindred.Key key = saveWithObjectify(car(false));
    Repository<Car> cars = store.repository(Car.class);
    store.transact(
        tx -> {
          Car car = cars.in(tx).get(key).orElseThrow();
          if (car.color == null) {
            Car repainted = car(false);
            repainted.color = "blue";
            saveWithObjectify(repainted);
          }
          car.plate = "B-3";
          cars.in(tx).put(car);
        });
    assertThat((Car) loadWithObjectify(key))
        .extracting("color", "plate")
        .containsExactly("blue", "B-3");
  }

  @Test
  void formerNamesAndUnsavedFieldsLoad() {
    dev.kindred.Key key = dev.kindred.Key.of("Vehicle", 1);
    store.put(dev.kindred.Entity.builder(key).set("colour", "grey").set("legacy", "old").build());
    Car car = store.repository(Car.class).get(key).orElseThrow();
    assertThat(car).extracting("color", "legacy").containsExactly("grey", "old");
    store.repository(Car.class).put(car);
    assertThat((Car) loadWithObjectify(key))
        .extracting("color", "legacy")
        .containsExactly("grey", null);
  }

  @Test
  void subclassesAreStoredAndQueriedAlike() {
    Repository<Animal> animals = store.repository(Animal.class);
    dev.kindred.Key key = saveWithObjectify(new Cat());
    var theirs = fixture.getNative(key);
    assertSame(animals.get(key).orElseThrow(), new Cat());
    animals.replace(new Cat());
    assertThat(fixture.getNative(key)).isEqualTo(theirs);
    Query mammals = Query.of("Animal").eq("^i", "Mammal");
    assertThat(animals.list(mammals)).hasSize(1);

    animals.put(new Animal());
    assertThat(loadWithObjectify(key)).isExactlyInstanceOf(Animal.class);
    assertThat(store.list(mammals)).isEmpty();
  }

  @Entity
  @com.googlecode.objectify.annotation.Cache
  static class Popular {
    @Id long id = 1;
  }

  @Test
  void aClassThatObjectifyKeepsInMemcacheIsRefused() {
    MemcacheService memcache = new SpyMemcacheService(null);
    ObjectifyProfile caching = ObjectifyProfile.of(new ObjectifyFactory(datastore, memcache));

    assertThatThrownBy(() -> caching.mapper(Popular.class))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("@Cache");
    assertThat(profile.mapper(Popular.class).kind()).as("without a memcache").isEqualTo("Popular");
  }

  @Entity
  static class Priced {
    @Id long id = 1;
    BigDecimal price = new BigDecimal("1.250");
  }

  @Entity
  static class Pickled {
    @Id long id;
    @Serialize List<String> names;
  }

  @Test
  void whatWouldBeStoredInAnotherFormIsRefused() {
    Map.of(Priced.class, "withConverter", Pickled.class, "@Serialize", Cat.class, "@Entity class")
        .forEach(
            (type, advice) ->
                assertThatThrownBy(() -> profile.mapper(type))
                    .isInstanceOf(MappingException.class)
                    .hasMessageContaining(advice));
    var thousandths =
        profile.withConverter(
            BigDecimal.class,
            Converter.of(
                Long.class,
                price -> price.movePointRight(3).longValueExact(),
                n -> BigDecimal.valueOf(n, 3)));
    assertThat(thousandths.mapper(Priced.class).toEntity(new Priced()).getLong("price"))
        .isEqualTo(1250);
  }

  static class Money {
    long cents;
  }

  @Entity
  static class Bill {
    @Id long id = 1;
    List<Money> lines = List.of(new Money());
  }

  @Test
  void aClassThatTheApplicationTranslatesNeedsAConverter() {
    factory
        .getTranslators()
        .add(
            new SimpleTranslatorFactory<Money, Long>(
                Money.class, com.google.cloud.datastore.ValueType.LONG) {
              @Override
              protected Money toPojo(com.google.cloud.datastore.Value<Long> stored) {
                return new Money();
              }

              @Override
              protected com.google.cloud.datastore.Value<Long> toDatastore(Money money) {
                return com.google.cloud.datastore.LongValue.of(money.cents);
              }
            });
    factory.register(Bill.class);

    assertThatThrownBy(() -> profile.mapper(Bill.class))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("Bill.lines");
    var converted =
        profile.withConverter(
            Money.class, Converter.of(Long.class, money -> money.cents, cents -> new Money()));
    assertThat(converted.mapper(Bill.class).toEntity(new Bill()))
        .isEqualTo(store.get(saveWithObjectify(new Bill())).orElseThrow());
  }

  @Entity
  static class Garage {
    @Id long id = 1;
    Owner keeper;
  }

  @Test
  void anEmbeddedEntityThatWasStoredWithItsIdAsAPropertyIsMended() {
    factory.register(Garage.class);
    dev.kindred.Key key = dev.kindred.Key.of("Garage", 1);
    store.put(
        dev.kindred.Entity.builder(key)
            .set("keeper", dev.kindred.Entity.embedded().set("name", "ann").build())
            .build());

    store.repository(Garage.class).update(key, garage -> garage);

    assertThat(((Garage) loadWithObjectify(key)).keeper.name).isEqualTo("ann");
    assertThat(store.get(key).orElseThrow().getEntity("keeper").names()).isEmpty();
  }
}
