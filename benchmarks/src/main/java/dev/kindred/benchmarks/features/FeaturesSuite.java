package dev.kindred.benchmarks.features;

import dev.kindred.Declaration;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.Calls;
import dev.kindred.benchmarks.Processes;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.spi.Backend;
import dev.kindred.spring.EnableKindredRepositories;
import dev.kindred.spring.TenantResolver;
import dev.kindred.spring.autoconfigure.KindredAutoConfiguration;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * Each feature on SQLite through records, async calls, Spring repositories and the command line,
 * beside the entity API. A part is named like {@code small: get} or {@code large: cli}.
 */
public final class FeaturesSuite implements Suite {
  /** No interface is to take more than twice the entity API's time. */
  private static final double HALF = 0.5;

  private interface Use {
    Object of(Api api, Notes notes, long id);
  }

  private record Case(String name, Use use) {}

  /** The cases that need one declaration, or a tenant. */
  private record Setup(Declaration extra, String tenant, List<Case> cases) {
    Setup(Declaration extra, String tenant, Case... cases) {
      this(extra, tenant, List.of(cases));
    }
  }

  private static final Use GET = (api, notes, id) -> api.get().apply(id);
  private static final Use PUT = (api, notes, id) -> api.put().apply(notes.note(id));
  private static final Use PAGE = page(Notes.TEAM);

  private static final List<Setup> SETUPS =
      List.of(
          new Setup(
              Schema.of(),
              "",
              new Case("get", GET),
              new Case("put", PUT),
              new Case(
                  "patch",
                  (api, notes, id) ->
                      expect(api.patch().apply(Patch.of(Key.of("Note", id)).add("rank", 1)))),
              new Case(
                  "save with a revision",
                  (api, notes, id) -> api.revise().apply(1 + id % Notes.DRAFTS)),
              new Case("transaction", (api, notes, id) -> api.raise().apply(id)),
              new Case("page", PAGE),
              new Case(
                  "union",
                  page(Notes.RANKED.unionOver("team", List.of("team-1", "team-2", "team-3")))),
              new Case("reversed", page(Notes.TEAM.reversed())),
              new Case("count", count(Notes.TEAM))),
          new Setup(
              Index.on("Note").equalTo("team").tallied("rank"),
              "",
              new Case("tallied put", PUT),
              new Case("tallied count", count(Query.of("Note").eq("team", "team-1")))),
          new Setup(
              Schema.expiring("Note", "until"),
              "",
              new Case("expiring get", GET),
              new Case("expiring put", PUT),
              new Case("expiring page", PAGE)),
          new Setup(Schema.feed("sync", "Note"), "", new Case("put with a feed", PUT)),
          new Setup(Index.on("Note").equalTo("code").unique(), "", new Case("unique put", PUT)),
          new Setup(
              Schema.of(), "acme", new Case("tenant's get", GET), new Case("tenant's page", PAGE)));

  @ImportAutoConfiguration({KindredAutoConfiguration.class, TransactionAutoConfiguration.class})
  @EnableKindredRepositories(considerNestedRepositories = true)
  static class Application {}

  @Override
  public void run(Results results) throws Exception {
    for (Notes notes : List.of(Notes.SMALL, Notes.LARGE)) {
      for (Setup setup : SETUPS) {
        time(results, notes, setup);
      }
      if (Selection.wants(notes.name() + ": cli")) {
        timeCommands(results, notes);
      }
    }
  }

  private static Use page(Query query) {
    return (api, notes, id) ->
        expect(api.page().apply(query, notes.page()).items().size() == notes.page());
  }

  private static Use count(Query query) {
    return (api, notes, id) -> expect(api.count().apply(query) == notes.count() / 5);
  }

  private static boolean expect(boolean right) {
    if (!right) {
      throw new IllegalStateException("A call gave a wrong result");
    }
    return true;
  }

  private static void time(Results results, Notes notes, Setup setup) throws Exception {
    List<Case> cases =
        setup.cases().stream()
            .filter(each -> Selection.wants(notes.name() + ": " + each.name()))
            .toList();
    if (cases.isEmpty()) {
      return;
    }
    try (TempFolder folder = new TempFolder();
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
      context.registerBean(Backend.class, () -> Backend.open("sqlite:" + folder.file("notes.db")));
      context.registerBean(Schema.class, () -> Schema.of(Notes.BY_RANK, setup.extra()));
      if (!setup.tenant().isEmpty()) {
        context.registerBean(TenantResolver.class, () -> setup::tenant);
      }
      context.register(Application.class);
      context.refresh();
      Store whole = context.getBean(Store.class);
      Supplier<Store> store =
          () -> setup.tenant().isEmpty() ? whole : whole.inNamespace(setup.tenant());
      notes.load(store.get());
      List<Api> apis =
          List.of(Api.entities(store), Api.records(store), Api.async(store), Api.spring(context));
      for (Case each : cases) {
        List<Calls.Call> calls =
            apis.stream()
                .<Calls.Call>map(api -> random -> each.use().of(api, notes, notes.anyId(random)))
                .toList();
        if (notes.equals(Notes.SMALL)) {
          Calls.micros(calls); // The first input also warms the code up.
        }
        List<Double> micros = Calls.micros(calls);
        for (int i = 1; i < apis.size(); i++) {
          results.lowerIsBetter(
              notes.name() + ": " + each.name() + ", " + apis.get(i).name(),
              "entities",
              micros.get(i),
              micros.get(0),
              "us",
              HALF);
        }
      }
    }
  }

  /** A command is a process, so it stands beside a process that makes the same call. */
  private static void timeCommands(Results results, Notes notes) throws Exception {
    String team = " FROM Note WHERE team = 'team-1' ORDER BY rank DESC";
    Map<String, List<String>> commands =
        new TreeMap<>(
            Map.of(
                "get", List.of("get", "Note:1"),
                "put", List.of("put", "Note:1000000", "{\"rank\": 1}"),
                "page", List.of("query", "SELECT *" + team + " LIMIT " + notes.page()),
                "count", List.of("query", "SELECT COUNT(*)" + team)));
    String classPath = Processes.location(OneCall.class) + File.pathSeparator + Processes.cliJar();
    try (TempFolder folder = new TempFolder()) {
      String url = "sqlite:" + folder.file("notes.db");
      try (Store store = Store.open(url, Schema.of(Notes.BY_RANK))) {
        store.applySchema();
        notes.load(store);
      }
      for (String name : commands.keySet()) {
        ProcessBuilder command =
            Processes.java(List.of("-jar", Processes.cliJar(), "--store=" + url));
        command.command().addAll(commands.get(name));
        ProcessBuilder call =
            Processes.java(
                List.of(
                    "-cp",
                    classPath,
                    OneCall.class.getName(),
                    url,
                    name,
                    String.valueOf(notes.page())));
        results.add(
            notes.name() + ": " + name + ", CLI",
            "entities, in a new JVM",
            new WallClock(0, 3)
                .compare(() -> Processes.output(command), () -> Processes.output(call)),
            HALF);
      }
    }
  }
}
