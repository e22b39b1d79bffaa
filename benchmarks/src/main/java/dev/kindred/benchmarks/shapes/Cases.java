package dev.kindred.benchmarks.shapes;

import static dev.kindred.benchmarks.shapes.TicketTables.BY_CODES;
import static dev.kindred.benchmarks.shapes.TicketTables.OF_ASSIGNEE;
import static dev.kindred.benchmarks.shapes.TicketTables.SELECT;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.shapes.Ticket.Attachment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each job as a call of Kindred, beside the SQL that does the same. */
record Cases(Tickets data, Store store, TicketTables tables) {
  static final Schema SCHEMA =
      Schema.of(
          Index.on("Ticket").equalTo("assignee").desc("opened"),
          Index.on("Ticket").equalTo("state").desc("opened"),
          Index.on("Ticket").equalTo("labels").desc("opened"),
          Index.on("Ticket").asc("title"),
          Index.on("Ticket").asc("origin.country"));

  private static final Query ALL = Query.of("Ticket");
  private static final Query LATEST = ALL.orderByDesc("opened");
  private static final Query DONE = LATEST.eq("state", "done");
  private static final int PAGE_SIZE = 20;
  private static final String PAGE = " LIMIT " + PAGE_SIZE;
  private static final String DONE_BEFORE =
      SELECT
          + " FROM tickets WHERE state = 'done' AND opened < ? ORDER BY state, opened DESC"
          + PAGE;
  private static final int ATTACHMENTS = 4;
  private static final String MEGABYTE = "0123456789".repeat(99_000);

  List<Case> all() {
    return Stream.of(pages(), summaries(), projections(), List.of(attachment()), writes())
        .flatMap(List::stream)
        .toList();
  }

  /** Reads that give whole tickets. */
  private List<Case> pages() {
    return List.of(
        get(),
        new Case(
            "equality",
            random -> page(assigned(random)),
            random -> tables.tickets(SELECT + OF_ASSIGNEE + PAGE, data.anyAssignee(random))),
        new Case(
            "merged equalities",
            random -> page(assigned(random).eq("state", "open")),
            random ->
                tables.tickets(
                    SELECT
                        + " FROM tickets WHERE assignee = ? AND state = 'open' ORDER BY assignee, opened DESC"
                        + PAGE,
                    data.anyAssignee(random))),
        new Case(
            "range",
            random -> page(DONE.lt("opened", data.anyLateTime(random))),
            random -> tables.tickets(DONE_BEFORE, data.anyLateTime(random).getEpochSecond())),
        new Case(
            "prefix",
            random -> page(ALL.startsWith("title", data.anyTitlePrefix(random))),
            random -> {
              String prefix = data.anyTitlePrefix(random);
              return tables.tickets(
                  SELECT + " FROM tickets WHERE title >= ? AND title < ? ORDER BY title" + PAGE,
                  prefix,
                  prefix + "~");
            }),
        new Case(
            "list index",
            random -> page(LATEST.eq("labels", data.anyLabel(random))),
            random ->
                tables.tickets(
                    SELECT
                        + " FROM labelled JOIN tickets ON id = ticket WHERE label = ? ORDER BY label, labelled.opened DESC"
                        + PAGE,
                    data.anyLabel(random))),
        project(),
        new Case(
            "key range of 50",
            random -> {
              int first = data.anyFirst(random);
              return store.list(
                  ALL.ge(Query.KEY, Tickets.key(first)).le(Query.KEY, Tickets.key(first + 49)));
            },
            random -> byCodes(data.anyFirst(random), 50)),
        new Case(
            "offset 500",
            random -> page(DONE.offset(500)),
            random -> tables.tickets(DONE_BEFORE + " OFFSET 500", Long.MAX_VALUE)),
        new Case(
            "Java predicate",
            random -> page(assigned(random).filter(ticket -> ticket.getLong("points") > 6)),
            random ->
                tables.tickets(
                    SELECT
                        + " FROM tickets WHERE assignee = ? AND points > 6 ORDER BY assignee, opened DESC"
                        + PAGE,
                    data.anyAssignee(random))),
        union(),
        deepPage());
  }

  /** Reads that give keys or a number. */
  private List<Case> summaries() {
    Sql sql = tables.sql();
    return List.of(
        new Case(
            "200 keys only",
            random -> store.list(assigned(random).keysOnly()),
            random ->
                sql.query(
                    TicketTables::key,
                    "SELECT project, code" + OF_ASSIGNEE,
                    data.anyAssignee(random))),
        new Case(
            "count of 350",
            random -> {
              Instant end = data.anyLateTime(random);
              return store.count(DONE.ge("opened", end.minusSeconds(500)).lt("opened", end));
            },
            random -> {
              long end = data.anyLateTime(random).getEpochSecond();
              return sql.number(
                  "SELECT count(*) FROM tickets WHERE state = 'done' AND opened >= ? AND opened < ?",
                  end - 500,
                  end);
            }),
        new Case(
            "sum of 200",
            random -> store.sum(assigned(random), "points"),
            random ->
                sql.number(
                    "SELECT sum(points) FROM tickets WHERE assignee = ?",
                    data.anyAssignee(random))));
  }

  /** Reads of some properties. */
  private List<Case> projections() {
    Sql sql = tables.sql();
    return List.of(
        new Case(
            "projection of 200",
            random -> store.list(assigned(random).project("points", "title")),
            random ->
                sql.query(
                    row -> List.of(TicketTables.key(row), row.getLong(3), row.getString(4)),
                    "SELECT project, code, points, title" + OF_ASSIGNEE,
                    data.anyAssignee(random))),
        new Case(
            "50 distinct values",
            random ->
                store.list(ALL.project("origin.country").distinct()).stream()
                    .map(found -> found.getString("origin.country"))
                    .toList(),
            random ->
                sql.query(
                    row -> row.getString(1),
                    "SELECT DISTINCT country FROM tickets ORDER BY country")));
  }

  private List<Case> writes() {
    return List.of(
        put(),
        new Case(
            "90-key transaction",
            random -> raise(keys(data.anyFirst(random), 90)),
            random -> tables.raise(data.anyFirst(random), 90),
            project()),
        new Case(
            "1 MB put",
            random -> store.put(anyAttachment(random).toEntity()),
            random -> tables.put(anyAttachment(random)),
            attachment()));
  }

  /** An edit that moves up to six index entries. */
  private Case put() {
    return new Case(
        "put",
        random -> store.put(data.edited(data.anyNumber(random), random).toEntity()),
        random -> tables.put(data.edited(data.anyNumber(random), random)),
        get());
  }

  private Case attachment() {
    return new Case(
        "1 MB get",
        random -> store.get(Key.of("Attachment", anyAttachment(random).id())),
        random -> tables.attachment(anyAttachment(random).id()));
  }

  static List<Attachment> attachments() {
    return IntStream.rangeClosed(1, ATTACHMENTS)
        .mapToObj(id -> new Attachment(id, "empty".repeat(198_000)))
        .toList();
  }

  private static Attachment anyAttachment(SplittableRandom random) {
    return new Attachment(1 + random.nextInt(ATTACHMENTS), MEGABYTE);
  }

  private Case get() {
    return new Case(
        "get",
        random -> store.get(Tickets.key(data.anyNumber(random))),
        random -> tables.get(data.anyNumber(random)));
  }

  private Case project() {
    return new Case(
        "ancestor of 100",
        random -> store.list(ALL.ancestor(Tickets.project(data.anyFirst(random)))),
        random -> byCodes(data.anyFirst(random), Tickets.PER_PROJECT));
  }

  /** SQLite merges the sorted branches by itself; H2 needs a limit on each. */
  private Case union() {
    String branch =
        tables.sql().isH2
            ? "(" + SELECT + OF_ASSIGNEE + PAGE + ")"
            : SELECT + " FROM tickets WHERE assignee = ?";
    String union = String.join(" UNION ALL ", branch, branch, branch) + " ORDER BY 6 DESC" + PAGE;
    return new Case(
        "union of 3",
        random ->
            page(
                Query.union(
                    threeAssignees(random).stream()
                        .map(assignee -> LATEST.eq("assignee", assignee))
                        .toList())),
        random -> tables.tickets(union, threeAssignees(random).toArray()));
  }

  private List<String> threeAssignees(SplittableRandom random) {
    List<String> assignees = new ArrayList<>();
    while (assignees.size() < 3) {
      String assignee = data.anyAssignee(random);
      if (!assignees.contains(assignee)) {
        assignees.add(assignee);
      }
    }
    return assignees;
  }

  /** Resumes from a token anywhere in 70% of the tickets. The peer seeks by the last value seen. */
  private Case deepPage() {
    List<String> tokens = new ArrayList<>();
    List<Long> times = new ArrayList<>();
    for (Page<Entity> page = store.page(DONE, 100);
        page.next().isPresent();
        page = store.page(DONE, 100, page.next().orElseThrow())) {
      tokens.add(page.next().orElseThrow().toString());
      times.add(page.items().get(99).getInstant("opened").getEpochSecond());
    }
    return new Case(
        "deep page",
        random ->
            store.page(DONE, PAGE_SIZE, Cursor.parse(tokens.get(random.nextInt(tokens.size())))),
        random -> tables.tickets(DONE_BEFORE, times.get(random.nextInt(times.size()))));
  }

  private Page<Entity> page(Query query) {
    return store.page(query, PAGE_SIZE);
  }

  private List<Key> raise(List<Key> keys) {
    return store.transactAndGet(
        tx -> tx.putAll(tx.getAll(keys).values().stream().map(Cases::raised).toList()));
  }

  private static Entity raised(Entity ticket) {
    return ticket.toBuilder().set("points", ticket.getLong("points") + 1).build();
  }

  private Query assigned(SplittableRandom random) {
    return LATEST.eq("assignee", data.anyAssignee(random));
  }

  private List<Ticket> byCodes(int first, int count) throws Exception {
    return tables.tickets(
        BY_CODES,
        Tickets.project(first).name(),
        Tickets.code(first),
        Tickets.code(first + count - 1));
  }

  private static List<Key> keys(int first, int count) {
    return IntStream.range(first, first + count).mapToObj(Tickets::key).toList();
  }
}
