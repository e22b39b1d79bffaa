package dev.kindred.cli;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.cli.output.Printer;
import dev.kindred.migration.GroupStatus;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.Migration;
import dev.kindred.migration.Preflight;
import dev.kindred.migration.Verification;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.StoreUrl;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Move a store that is in use to another backend.",
      "The steps are preflight, start, backfill, verify, cutover, finish and purge. The application must run on a MigratingBackend throughout. Each step is safe to repeat."
    },
    synopsisSubcommandLabel = "STEP",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kindred migrate preflight --store datastore://shop --to spanner://p/i/shop",
      "  kindred migrate status --store datastore://shop --to spanner://p/i/shop"
    })
final class MigrateCommands {
  private final Main main;
  private final Terminal terminal;

  MigrateCommands(Main main) {
    this.main = main;
    this.terminal = main.terminal;
  }

  @Command(description = "Measure the group, and report what stands in its way.")
  int preflight(@Mixin Move move, @Mixin Move.Members members) {
    Preflight found = working(move, migration -> migration.preflight(members.of(move)));
    terminal.print(
        String.format(
            Locale.ROOT,
            "%s, %,d bytes, %,d index entries; about %,d reads and %,d writes to move; %,d problems",
            Terminal.entities(found.entities()),
            found.bytes(),
            found.indexEntries(),
            found.estimatedReads(),
            found.estimatedWrites(),
            found.problemCount()));
    found.problems().forEach(problem -> terminal.print(Printer.harmless(problem)));
    return found.isReady() ? Exit.OK : Exit.DIFFERENT;
  }

  @Command(description = "Begin to mirror every write to the target.")
  void start(
      @Mixin Move move,
      @Mixin Move.Members members,
      @Mixin EmptySource empty,
      @Option(
              names = "--commits-per-second",
              paramLabel = "N",
              defaultValue = "0",
              description =
                  "The application's peak. Above 500, first spend some minutes preparing a cloud source for it.")
          int commitsPerSecond)
      throws IOException {
    KindGroup group = members.of(move);
    empty.ask(
        terminal,
        "The source holds no entities of group " + group + ". Is its URL or a kind mistyped?",
        () -> working(move, migration -> migration.hasNothingToMove(group)));
    terminal.say("This waits until every process has seen the start, by default for 30 seconds.");
    step(move, (migration, unused) -> migration.start(group, commitsPerSecond));
  }

  @Command(description = "Copy what the source already holds.")
  void backfill(@Mixin Move move) {
    step(move, Migration::backfill);
  }

  @Command(description = "Compare the two sides. Only a clean result allows a cutover.")
  int verify(@Mixin Move move) {
    return print(working(move, migration -> migration.verify(move.group)), "found");
  }

  @Command(description = "Make the mirror agree with the primary.")
  void repair(
      @Mixin Move move,
      @Mixin Consent consent,
      @Option(
              names = "--save",
              paramLabel = "FILE",
              description = "First add each entity that is discarded to this JSON Lines file.")
          @Nullable Path save)
      throws IOException {
    confirm(
        move,
        consent,
        "This overwrites or deletes every entity of the mirror that differs from the primary."
            + (save == null ? " To keep those in a file, pass --save." : ""));
    try (OutputStream out =
        save == null
            ? OutputStream.nullOutputStream()
            : Files.newOutputStream(
                save,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND,
                StandardOpenOption.DSYNC)) {
      print(
          working(move, migration -> migration.repair(move.group, entity -> append(out, entity))),
          "repaired");
    }
  }

  private static void append(OutputStream out, Entity entity) {
    try {
      out.write((EntityJson.write(entity) + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Command(name = "catch-up", description = "Bring the mirror up to every commit so far.")
  void catchUp(@Mixin Move move) {
    step(move, Migration::catchUp);
  }

  @Command(
      name = "shadow-reads",
      description = "Set the share of reads that are compared with the mirror.")
  void shadowReads(
      @Mixin Move move,
      @Parameters(paramLabel = "SHARE", description = "From 0 to 1.") double share) {
    step(move, (migration, group) -> migration.shadowReads(group, share));
  }

  @Command(description = "Make the target the primary.")
  void cutover(@Mixin Move move, @Mixin Consent consent) throws IOException {
    confirm(
        move,
        consent,
        "This holds all writes for a moment, and makes "
            + StoreUrl.withoutSecrets(move.target)
            + " the primary.");
    step(move, Migration::cutover);
  }

  @Command(description = "Make the source the primary again, with every write since the cutover.")
  void rollback(@Mixin Move move, @Mixin Consent consent) throws IOException {
    confirm(
        move,
        consent,
        "This holds all writes for a moment, and makes "
            + StoreUrl.withoutSecrets(main.url)
            + " the primary.");
    step(move, Migration::rollback);
  }

  @Command(description = "End a cutover or rollback that is holding writes.")
  void abort(@Mixin Move move) {
    step(move, Migration::abort);
  }

  @Command(description = "Verify once more, and stop mirroring for good, after a cutover.")
  void finish(
      @Mixin Move move,
      @Mixin Consent consent,
      @Option(
              names = "--no-verify",
              description = "Do not look for what other clients have written to the source.")
          boolean noVerify)
      throws IOException {
    move.options = move.options.verifiesAtFinish(!noVerify);
    confirm(
        move,
        consent,
        "This stops all writes to "
            + StoreUrl.withoutSecrets(main.url)
            + ". There is no way back.");
    step(move, Migration::finish);
  }

  @Command(description = "Give up before the cutover, and delete the copy.")
  void cancel(@Mixin Move move, @Mixin Consent consent) throws IOException {
    confirm(
        move,
        consent,
        "This deletes the group's copy from " + StoreUrl.withoutSecrets(move.target) + ".");
    step(move, Migration::cancel);
  }

  @Command(description = "Delete a finished group from the source.")
  void purge(@Mixin Move move, @Mixin Consent consent) throws IOException {
    confirm(
        move,
        consent,
        "This deletes all the group's entities from " + StoreUrl.withoutSecrets(main.url) + ".");
    step(move, Migration::purge);
  }

  @Command(description = "Show where each group stands.")
  void status(
      @Mixin Move move,
      @Option(
              names = "--format",
              paramLabel = "FORMAT",
              defaultValue = "table",
              description = "table (the default), csv or jsonl.")
          Printer format)
      throws IOException {
    try (Migration migration = move.open(main, BulkOptions.defaults())) {
      List<String> columns =
          List.of(
              "group",
              "phase",
              "kinds",
              "copied",
              "pending",
              "lagSeconds",
              "compared",
              "mismatches",
              "verifyAgeSeconds");
      if (format.print(
              migration.status().stream().map(MigrateCommands::row).iterator(),
              columns,
              terminal.out())
          == 0) {
        terminal.say("No migration has started.");
      }
    }
  }

  private static Entity row(GroupStatus status) {
    return Entity.embedded()
        .set("group", status.group().name())
        .set("phase", status.phase().name())
        .set("kinds", status.group().kinds())
        .set("copied", status.copied())
        .set("pending", status.pending())
        .set("lagSeconds", status.lag().toSeconds())
        .set("compared", status.verification().compared())
        .set("mismatches", status.verification().mismatches())
        .set("verifyAgeSeconds", status.verifyAge().map(Duration::toSeconds).orElse(null))
        .set("shadowReads", status.shadowReads())
        .set("entangledKinds", status.entangledKinds())
        .build();
  }

  private int print(Verification result, String verb) {
    result
        .examples()
        .forEach(
            mismatch ->
                terminal.print(
                    mismatch.type() + " " + Printer.harmless(mismatch.key().toString())));
    terminal.say(
        "Compared "
            + Terminal.entities(result.compared())
            + "; mismatches "
            + verb
            + ": "
            + result.mismatches()
            + ".");
    return result.isClean() ? Exit.OK : Exit.DIFFERENT;
  }

  private void confirm(Move move, Consent consent, String consequence) throws IOException {
    consent.ask(
        terminal,
        () -> {
          try (Migration migration = move.open(main, BulkOptions.defaults())) {
            return describe(migration.status(move.group)) + " " + consequence;
          }
        });
  }

  private void step(Move move, BiConsumer<Migration, String> step) {
    terminal.say(
        working(
            move,
            migration -> {
              step.accept(migration, move.group);
              return migration.status().stream()
                  .filter(status -> status.group().name().equals(move.group))
                  .map(MigrateCommands::describe)
                  .findAny()
                  .orElse("Group " + move.group + " is no longer moving.");
            }));
  }

  private static String describe(GroupStatus status) {
    return "Group "
        + status.group().name()
        + (status.group().isAll() ? "" : " " + status.group().kinds())
        + " is "
        + status.phase()
        + ".";
  }

  private <T> T working(Move move, Function<Migration, T> work) {
    return move.pace.run(
        terminal,
        options -> {
          try (Migration migration = move.open(main, options)) {
            return work.apply(migration);
          }
        });
  }
}
