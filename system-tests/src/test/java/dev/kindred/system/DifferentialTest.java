package dev.kindred.system;

import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.conformance.RandomHistory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One history on all six backends: equal results, equal errors, and cursors that move. */
class DifferentialTest {

  private static final List<Store> stores = new ArrayList<>();

  @BeforeAll
  static void open(@TempDir Path folder) {
    StoreOptions options =
        StoreOptions.defaults().cursorSecret("a secret that all the stores share");
    for (Backends backend : Backends.values()) {
      stores.add(Store.open(backend.emptyUrl(folder), RandomHistory.schema(), options));
    }
    stores.forEach(Store::applySchema);
  }

  @AfterAll
  static void close() {
    stores.forEach(Store::close);
  }

  @ParameterizedTest
  @ValueSource(longs = {101, 102})
  void allBackendsAgreeWithTheModelAndEachOther(long seed) {
    new RandomHistory(stores, "seed" + seed).check(seed, 150);
  }
}
