package dev.kindred.system.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Rate;
import dev.kindred.Store;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.migration.MigrationOptions;
import java.io.IOException;
import java.io.Reader;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What a process of either release can be told to do. It uses only the released user API. */
final class Steps {
  private Steps() {}

  public static void main(String[] args) throws IOException {
    Logger.getLogger("").setLevel(Level.WARNING);
    String url = args[1];
    switch (args[0]) {
      case "write" -> {
        try (Store store = open(url, 0)) {
          save(Sample.write(store), Path.of(args[2]));
          Sample.interruptJob(store);
        }
      }
      case "check" -> {
        try (Store store = open(url, 2)) {
          Sample.check(store, load(Path.of(args[2])));
        }
      }
      case "play" -> {
        try (Store store = open(url, 0)) {
          Contest.play(store, "released", round -> {});
        }
      }
      case "write-until-refused" -> {
        try (Store store = open(url, 0)) {
          for (long id = 1; ; id++) {
            store.put(Entity.builder(Key.of("Tick", id)).build());
            System.out.println("acknowledged " + id);
          }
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

  static void save(Properties cursors, Path file) throws IOException {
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
}
