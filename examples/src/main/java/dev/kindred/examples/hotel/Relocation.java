package dev.kindred.examples.hotel;

import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.migration.Phase;
import java.io.PrintStream;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Moves the bookings to a second store while guests go on booking. */
final class Relocation {
  private static final KindGroup BOOKINGS = KindGroup.of("bookings", "Booking");
  private static final LocalDate FIRST_NIGHT = LocalDate.of(2031, 1, 1);

  private final Hotels hotels;
  private final Migration migration;
  private final PrintStream out;
  private final List<Key> acknowledged = new CopyOnWriteArrayList<>();
  private volatile boolean booking = true;

  Relocation(Hotels hotels, Migration migration, PrintStream out) {
    this.hotels = hotels;
    this.migration = migration;
    this.out = out;
  }

  /** The last argument is the second store, opened without the adapter. */
  void run(Key hotel, Store secondAlone) {
    String group = BOOKINGS.name();
    if (migration.status().stream()
        .anyMatch(
            status ->
                status.group().equals(BOOKINGS) && status.phase().compareTo(Phase.FINISHED) >= 0)) {
      out.println("\nThe bookings have moved to the second store already.");
      return;
    }
    out.println("\nMoving the bookings to a second store, while guests go on booking:");
    CompletableFuture<Void> guests =
        CompletableFuture.runAsync(() -> keepBooking(hotel), task -> new Thread(task).start());
    try {
      step("start", () -> migration.start(BOOKINGS));
      step("backfill", () -> migration.backfill(group));
      step("verify", () -> migration.verify(group));
      step("cutover", () -> migration.cutover(group));
      step("finish", () -> migration.finish(group));
    } finally {
      booking = false;
    }
    guests.join();
    out.println(
        acknowledged.size()
            + " bookings were made meanwhile, and the second store holds "
            + secondAlone.getAll(acknowledged).size()
            + " of them.");
  }

  private void step(String name, Runnable step) {
    step.run();
    out.printf(
        "  %-8s -> %-10s %d new bookings so far%n",
        name, migration.status(BOOKINGS.name()).phase(), acknowledged.size());
  }

  /** The same call as before: the application does not know of the move. */
  private void keepBooking(Key hotel) {
    LocalDate night = FIRST_NIGHT;
    do {
      hotels.book(hotel, night, "Kim").ifPresent(acknowledged::add);
      night = night.plusDays(1);
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    } while (booking);
  }
}
