package dev.kindred.cli;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.files.Archive;
import dev.kindred.cli.files.TextFile;
import dev.kindred.cli.output.KeyNames;
import dev.kindred.cli.output.Printer;
import dev.kindred.cli.transfer.Comparison;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.Source;
import dev.kindred.spi.KindName;
import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Compare the entities of two stores or backups.",
      "It prints each key that only A has (<), that only B has (>), or whose properties differ (!). The exit code is 6 if there is any."
    },
    footer = {
      "  kindred diff sqlite:shop.db shop.jsonl.gz",
      "  kindred diff datastore://shop spanner://shop/main/shop --kind Order"
    })
final class DiffCommand extends Action {
  @Parameters(index = "0", paramLabel = "A", description = "A store URL, a backup or an export.")
  String first = "";

  @Parameters(index = "1", paramLabel = "B", description = "Another.")
  String second = "";

  @Option(names = "--kind", paramLabel = "KIND", description = "Only this kind. Repeatable.")
  List<String> kinds = new ArrayList<>();

  @Mixin Snapshotting snapshots = new Snapshotting();

  /**
   * One of the two.
   *
   * @param covers the kinds that it can speak for
   * @param entities those of the kinds that pass a test, in order
   */
  private record Side(
      Schema schema,
      Predicate<KindName> covers,
      Function<Predicate<KindName>, Iterator<Entity>> entities,
      BooleanSupplier isSnapshot) {}

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private long onlyFirst;
  private long onlySecond;
  private long changed;

  DiffCommand(Main main) {
    super(main);
  }

  @Override
  public Integer call() throws Exception {
    try {
      return compare(open(first), open(second));
    } finally {
      for (AutoCloseable resource : opened) {
        resource.close();
      }
    }
  }

  private int compare(Side a, Side b) {
    Predicate<KindName> wanted = a.covers.and(b.covers).and(this::isAskedFor);
    List<Index> indexes = new ArrayList<>(a.schema.indexes());
    indexes.addAll(b.schema.indexes());
    long alike =
        Comparison.compare(
            a.entities.apply(wanted),
            b.entities.apply(wanted),
            indexes.stream().distinct().toList(),
            this::print);
    long differences = onlyFirst + onlySecond + changed;
    if (alike + differences == 0 && (!kinds.isEmpty() || !main.namespace.isEmpty())) {
      throw new Exit.With(Exit.NOT_FOUND, "Neither has an entity of that kind and namespace.");
    }
    terminal.say(
        String.format(
            Locale.ROOT,
            "%s alike, %,d different, %,d only in A, %,d only in B.",
            Terminal.entities(alike),
            changed,
            onlyFirst,
            onlySecond));
    if (!a.schema.equals(b.schema)) {
      terminal.say("The schemas are not the same, which does not count as a difference.");
    }
    if (differences > 0 && !(a.isSnapshot.getAsBoolean() && b.isSnapshot.getAsBoolean())) {
      terminal.say("One side is " + Snapshotting.NO_SNAPSHOT + ".");
    }
    return differences == 0 ? Exit.OK : Exit.DIFFERENT;
  }

  private boolean isAskedFor(KindName kind) {
    return Contents.isData(kind)
        && (kinds.isEmpty() || kinds.contains(kind.kind()))
        && (kind.namespace().equals(main.namespace)
            || (main.namespace.isEmpty() && kinds.isEmpty()));
  }

  private void print(@Nullable Entity a, @Nullable Entity b) {
    onlySecond += a == null ? 1 : 0;
    onlyFirst += b == null ? 1 : 0;
    changed += a != null && b != null ? 1 : 0;
    terminal.print(Printer.harmless(line(a, b)));
  }

  /** The line for one difference. */
  static String line(@Nullable Entity a, @Nullable Entity b) {
    if (a == null) {
      return "> " + KeyNames.show(Objects.requireNonNull(b).key());
    } else if (b == null) {
      return "< " + KeyNames.show(a.key());
    }
    SortedSet<String> names = new TreeSet<>(a.names());
    names.addAll(b.names());
    names.removeIf(
        name ->
            a.has(name) == b.has(name)
                && a.isUnindexed(name) == b.isUnindexed(name)
                && Objects.equals(a.get(name), b.get(name)));
    return "! " + KeyNames.show(a.key()) + " " + String.join(", ", names);
  }

  private Side open(String name) throws IOException {
    if (name.matches("(?s)[a-z][a-z0-9+.-]+:.*") && !new File(name).exists()) {
      Store store = closeLater(Store.open(main.backend(name), Schema.of()));
      Source source = closeLater(snapshots.open(store));
      return new Side(
          source.store().admin().storedSchema(),
          kind -> true,
          wanted -> source.read(Contents.queries(source.store(), wanted)),
          source::isSnapshot);
    }
    TextFile file = closeLater(TextFile.open(name, terminal.in(), null));
    Load load = closeLater(new Load(terminal, file));
    Archive.Header header = load.readArchive(file);
    if (!header.whole()) {
      terminal.say(
          file.name()
              + " does not say that it holds a whole store, so only its kinds are compared.");
    }
    return new Side(
        header.schema(),
        header.whole() ? kind -> true : load.kinds()::contains,
        wanted -> load.rows().sorted(wanted),
        header::snapshot);
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }
}
