package dev.kindred.cli;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.cli.output.KeyNames;
import dev.kindred.spi.Backend;
import dev.kindred.spi.StoreUrl;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point, and the options that every command takes. */
@Command(
    name = "kindred",
    synopsisSubcommandLabel = "COMMAND",
    description = "Looks at, loads and moves the data of a Kindred store.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kindred import orders.csv --kind Order --key id --index status",
      "  kindred query \"SELECT * FROM Order WHERE status = 'open' LIMIT 10\"",
      "  kindred backup shop.jsonl.gz",
      "",
      "Store URLs: sqlite:PATH, datastore://PROJECT[/DATABASE],",
      "dynamodb://TABLE?region=R, spanner://PROJECT/INSTANCE/DATABASE,",
      "postgresql://HOST:PORT/DATABASE?user=U.",
      "For an emulator, add the parameter endpoint=HOST:PORT.",
      "",
      "Exit codes: 0 done, 1 failed, 2 bad input, 3 not found, 4 index missing,",
      "5 not confirmed, 6 differences found, 7 store unavailable."
    })
public final class Main {
  static final String DEFAULT_STORE = "sqlite:kindred.db";

  private static final List<String> COMMANDS =
      List.of(
          "query",
          "get",
          "put",
          "delete",
          "kinds",
          "import",
          "export",
          "backup",
          "restore",
          "schema",
          "index",
          "queue",
          "feed",
          "bulk-delete",
          "copy",
          "diff",
          "reclaim",
          "check",
          "upgrade",
          "migrate");

  @Option(
      names = "--store",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      order = 100,
      description = "The store. Default: " + DEFAULT_STORE + ".")
  String url = DEFAULT_STORE;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      order = 101,
      description = "The namespace. Default: the one without a name.")
  String namespace = "";

  @Option(
      names = "--debug",
      scope = ScopeType.INHERIT,
      order = 102,
      description = "Show stack traces and the logs of the cloud clients.")
  boolean debug;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 103,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, order = 104, description = "Show the version.")
  boolean version;

  final Terminal terminal;

  private Main(Terminal terminal) {
    this.terminal = terminal;
  }

  public static void main(String[] args) {
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*");
    System.exit(run(Terminal.system(), args));
  }

  /** Runs one command, and returns its exit code. */
  static int run(Terminal terminal, String... args) {
    Main main = new Main(terminal);
    try {
      int code = main.execute(args);
      terminal.out().flush();
      return code;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      return Failures.report(e, main);
    }
  }

  private int execute(String[] args) {
    for (String arg : args) {
      if (arg.indexOf('\uFFFD') >= 0) {
        throw new InvalidInputException(
            "An argument has characters that this locale cannot pass to Java. Set LC_ALL=C.UTF-8.");
      }
    }
    CommandLine line = new CommandLine(this);
    for (String name : needed(args)) {
      line.addSubcommand(name, command(name));
    }
    line.getCommandSpec()
        .version(
            "kindred "
                + Objects.toString(
                    Main.class.getPackage().getImplementationVersion(), "(not packaged)"));
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(terminal.out()))
        .setErr(terminal.err())
        .setParameterExceptionHandler((error, unused) -> Failures.usage(error, terminal))
        .setExecutionExceptionHandler((error, unused, parsed) -> Failures.report(error, this))
        .execute(args);
  }

  /** Only the command that is named, as reading the annotations of all would slow every start. */
  private static List<String> needed(String[] args) {
    int at = 0;
    while (at < args.length && args[at].matches("--(store|namespace|debug)(=.*)?")) {
      at += args[at].equals("--store") || args[at].equals("--namespace") ? 2 : 1;
    }
    return at < args.length && COMMANDS.contains(args[at]) ? List.of(args[at]) : COMMANDS;
  }

  private Object command(String name) {
    return switch (name) {
      case "query" -> new QueryCommand(this);
      case "get" -> new GetCommand(this);
      case "put" -> new PutCommand(this);
      case "delete" -> new DeleteCommand(this);
      case "kinds" -> new KindsCommand(this);
      case "import" -> new ImportCommand(this);
      case "export" -> new ExportCommand(this);
      case "backup" -> new BackupCommand(this);
      case "restore" -> new RestoreCommand(this);
      case "schema" -> new SchemaCommands(this);
      case "index" -> new IndexCommands(this);
      case "queue" -> new QueueCommands(this);
      case "feed" -> new FeedCommands(this);
      case "bulk-delete" -> new BulkDeleteCommand(this);
      case "copy" -> new CopyCommand(this);
      case "diff" -> new DiffCommand(this);
      case "reclaim" -> new ReclaimCommand(this);
      case "check" -> new CheckCommand(this);
      case "upgrade" -> new UpgradeCommand(this);
      case "migrate" -> new MigrateCommands(this);
      default -> throw new IllegalArgumentException(name);
    };
  }

  /** The store, whose queries use the indexes that it already has. */
  Store open() {
    return open(Schema.of());
  }

  Store open(Schema schema) {
    return Store.open(backend(url), schema);
  }

  /** The store as a view of the namespace, if the options name one. */
  Store view(Store store) {
    return namespace.isEmpty() ? store : store.inNamespace(namespace);
  }

  Backend backend(String storeUrl) {
    quietLogs();
    return Backend.open(storeUrl);
  }

  /** The cloud clients report routine steps as they connect. */
  void quietLogs() {
    if (!debug) {
      Logger.getLogger("").setLevel(Level.SEVERE);
    }
  }

  /** A key as typed, in the namespace of the options unless it names its own. */
  Key key(String text) {
    Key key = KeyNames.parse(text);
    return key.namespace().isEmpty() ? key.inNamespace(namespace) : key;
  }

  /** A command for the same store, quoted for a shell. The URL has no password. */
  String commandLine(List<String> words) {
    String jar = System.getProperty("java.class.path", "");
    List<String> all =
        new ArrayList<>(
            jar.endsWith("kindred.jar") ? List.of("java", "-jar", jar) : List.of("kindred"));
    all.addAll(words);
    if (!url.equals(DEFAULT_STORE)) {
      all.addAll(
          all.contains("--") ? all.indexOf("--") : all.size(),
          List.of("--store", StoreUrl.withoutSecrets(url)));
    }
    return all.stream()
        .map(word -> word.matches("[\\w.,:/=@+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
