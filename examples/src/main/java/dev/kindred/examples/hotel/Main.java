package dev.kindred.examples.hotel;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.ProvisionException;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.migration.Migration;
import dev.kindred.migration.MigrationModule;
import dev.kindred.spi.Backend;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.StoreModule;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Wires the application with Guice, and runs it on the store that the argument names. */
public final class Main {
  private static final String USAGE =
      """
      Usage: examples/run [STORE_URL [SECOND_URL]]
      STORE_URL is mem: (the default), sqlite:PATH, datastore://PROJECT[/DATABASE],
      dynamodb://TABLE?region=R, spanner://PROJECT/INSTANCE/DATABASE
      or postgresql://HOST:PORT/DATABASE?user=U.
      Add the parameter endpoint=HOST:PORT for an emulator.
      At the end the kind Booking moves, in every namespace, to the empty store at SECOND_URL.
      With no arguments, that is a second mem:.""";

  private Main() {}

  public static void main(String[] arguments) {
    Logger.getLogger("").setLevel(Level.WARNING); // the Spanner client logs each step of opening
    System.exit(run(arguments, System.out, System.err));
  }

  /** Returns the exit status. */
  static int run(String[] arguments, PrintStream out, PrintStream err) {
    String url = arguments.length == 0 ? "mem:" : arguments[0];
    if (url.equals("--help") || url.equals("-h")) {
      out.println(USAGE);
      return 0;
    } else if (arguments.length > 2) {
      err.println(USAGE);
      return 2;
    }

    try {
      if (arguments.length == 2 || url.equals("mem:")) {
        tourAndMove(url, arguments.length == 2 ? arguments[1] : "mem:", out);
      } else {
        tour(url, out);
      }
      return 0;
    } catch (StoreException e) {
      err.println(e.getMessage());
    } catch (ProvisionException | CompletionException e) {
      if (!(e.getCause() instanceof StoreException cause)) {
        throw e;
      }
      err.println(cause.getMessage());
    }
    return 1;
  }

  private static void tour(String url, PrintStream out) {
    // A backend's own module, such as new InMemoryModule(schema), could stand here as well.
    Injector injector = injector(StoreModule.forUrl(url, Hotels.SCHEMA), out);
    try (Store store = injector.getInstance(Store.class)) {
      store.applySchema();
      injector.getInstance(Tour.class).run();
    }
    out.println(
        "\nName a second store as well, and the bookings move to it while they are written.");
  }

  private static void tourAndMove(String url, String secondUrl, PrintStream out) {
    // The operator is usually another process. Here it shares the backends, as mem: requires.
    try (Backend first = Backend.open(url);
        Backend second = Backend.open(secondUrl)) {
      StoreModule module = new MigrationModule(moduleOf(first), moduleOf(second));
      if (url.equals("mem:")) {
        // The start of a move waits out these two times, which by default come to 30 seconds.
        module.options(
            options -> options.catalogLease(Duration.ofMillis(100), Duration.ofSeconds(1)));
      }
      Injector injector = injector(module, out);
      try (Store store = injector.getInstance(Store.class);
          Store secondAlone = Store.open(borrowed(second), Hotels.SCHEMA)) {
        store.applySchema();
        Key hotel = injector.getInstance(Tour.class).run();
        new Relocation(injector.getInstance(Hotels.class), Migration.open(first, second), out)
            .run(hotel, secondAlone);
      }
    }
  }

  private static Injector injector(StoreModule module, PrintStream out) {
    return Guice.createInjector(module, binder -> binder.bind(PrintStream.class).toInstance(out));
  }

  private static StoreModule moduleOf(Backend backend) {
    return new StoreModule(Hotels.SCHEMA) {
      @Override
      public Backend openBackend() {
        return borrowed(backend);
      }
    };
  }

  private static Backend borrowed(Backend backend) {
    return new ForwardingBackend(backend) {
      @Override
      public void close() {}
    };
  }
}
