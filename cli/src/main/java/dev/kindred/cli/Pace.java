package dev.kindred.cli;

import dev.kindred.BulkOptions;
import dev.kindred.Rate;
import dev.kindred.Store;
import dev.kindred.cli.output.Printer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How hard bulk work may drive the store. */
final class Pace {
  @Option(names = "--rate", paramLabel = "N", description = "The most entities a second.")
  @Nullable Double rate;

  @Option(names = "--workers", paramLabel = "N", description = "The key ranges worked on at once.")
  @Nullable Integer workers;

  private BulkOptions defaults = BulkOptions.defaults();

  /** This pace, with no slow start on a server unless a rate is given. */
  Pace unlimitedByDefault() {
    defaults = defaults.rate(Rate.unlimited());
    return this;
  }

  BulkOptions options() {
    BulkOptions options = defaults;
    options = rate == null ? options : options.rate(Rate.perSecond(rate));
    return workers == null ? options : options.workers(workers);
  }

  /** Runs bulk work at this pace, under a progress bar. */
  <T> T run(Terminal terminal, Function<BulkOptions, T> work) {
    BulkOptions options = options();
    try (Meter meter = new Meter(terminal.interactive())) {
      return work.apply(
          terminal.interactive()
              ? options.onProgress(
                  progress ->
                      meter.show(
                          Printer.harmless(progress.step()),
                          progress.done(),
                          progress.total().orElse(Meter.UNKNOWN)))
              : options);
    }
  }

  /** Creates the store and builds what its schema declares. */
  void applySchema(Terminal terminal, Store store) {
    run(
        terminal,
        options -> {
          store.admin().applySchema(options);
          return store;
        });
  }
}
