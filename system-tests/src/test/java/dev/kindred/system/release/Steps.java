package dev.kindred.system.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Store;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.migration.MigrationOptions;
import dev.kindred.migration.Phase;
import java.io.IOException;
import java.io.Reader;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a process of either release can be told to do. It uses only the released user API. */
final class Steps {
  private Steps() {}

  public static void main(String[] args) throws IOException {
    String url = args[1];
    switch (args[0]) {
      case "write" -> {
        try (Store store = open(url, 0)) {
          save(Sample.write(store), Path.of(args[2]));
          Sample.interruptJob(store);
        }
      }
      case "begin-move" -> beginMove(url, args[2]);
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  static Store open(String url, int daysLater) {
    return Store.open(url, Sample.SCHEMA, Sample.options(daysLater));
  }

  static String adapter(String source, String target) {
    return "migrate:?source="
        + URLEncoder.encode(source, UTF_8)
        + "&target="
        + URLEncoder.encode(target, UTF_8);
  }

  static Properties load(Path file) throws IOException {
    Properties cursors = new Properties();
    try (Reader in = Files.newBufferedReader(file)) {
      cursors.load(in);
    }
    return cursors;
  }

  private static void save(Properties cursors, Path file) throws IOException {
    Files.write(file, cursors.entrySet().stream().map(Object::toString).sorted().toList());
  }

  /** Starts to move a store, gives up halfway through the backfill, and dies amid its writes. */
  private static void beginMove(String source, String target) {
    AtomicBoolean copied = new AtomicBoolean();
    BulkOptions briefly =
        BulkOptions.defaults()
            .workers(1)
            .batchSize(2)
            .rate(Rate.perSecond(4))
            .onProgress(progress -> copied.set(progress.done() > 4))
            .cancelWhen(copied::get);
    try (Migration move =
        Migration.open(source, target, MigrationOptions.defaults().bulk(briefly))) {
      move.start(KindGroup.all());
      assertThatThrownBy(() -> move.backfill("all")).hasMessageContaining("stopped early");
    }
    Store store = open(adapter(source, target), 0);
    store.put(Entity.builder(Key.of("Late", 1)).build());
    Runtime.getRuntime().halt(0);
  }

  /** Takes up what {@link #beginMove} left, and ends on the target alone. */
  static void finishMove(String source, String target) {
    try (Migration move = Migration.open(source, target);
        Store store = open(adapter(source, target), 0)) {
      assertThat(move.status("all").phase()).isEqualTo(Phase.DUAL_WRITE);
      store.put(Entity.builder(Key.of("Late", 2)).build());
      move.backfill("all");
      assertThat(move.verify("all").examples()).isEmpty();
      move.cutover("all");
      assertThat(store.count(Query.of("Late"))).isEqualTo(2);
      move.finish("all");
    }
  }
}
