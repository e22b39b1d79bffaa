package dev.kindred.cli.input;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.cli.files.RowReader;
import dev.kindred.cli.files.TextFile;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** JSON rows: one after another, in an array, or in an array under a member of one object. */
final class JsonDocuments implements Documents {
  private static final String BATCH = "RequestItems";
  private static final String SCAN = "Items";

  private final TextFile file;

  /** The members that hold the rows; none if the rows are the file's own values. */
  private final Set<String> lists = new LinkedHashSet<>();

  /** Whether the file holds pages of a DynamoDB scan, and whether one of them is the last. */
  private boolean paged;

  private boolean hasLastPage;

  private interface Pass {
    void run(JsonParser in, RowReader text) throws IOException;
  }

  JsonDocuments(TextFile file, ImportOptions options, boolean lines) throws IOException {
    this.file = file;
    parse((in, text) -> findLists(in, text, options, lines));
  }

  private void findLists(JsonParser in, RowReader text, ImportOptions options, boolean lines)
      throws IOException {
    Set<String> members = new HashSet<>();
    Set<String> tables = new HashSet<>();
    if (in.nextToken() == JsonToken.START_OBJECT) {
      members(
          in,
          text,
          members,
          (line, name, row) -> {
            if (name != null && row instanceof Map<?, ?> map) {
              lists.add(name);
              if (DynamoItems.isRequest(map)) {
                tables.add(name);
              }
            }
          });
    }
    if (options.rows != null) {
      lists.retainAll(Set.of(Names.require("--rows", options.rows, lists)));
    } else if (DynamoItems.isPage(members)) {
      paged = true;
      lists.add(SCAN);
    } else if (lines || in.nextToken() != null || members.contains(Query.KEY)) {
      lists.clear();
    } else if (!lists.isEmpty() && members.size() > 1 && !tables.equals(lists)) {
      throw new InvalidInputException(
          file.name()
              + " holds one object, with lists of objects under "
              + lists
              + ". Pass --rows MEMBER to import a list, or --format jsonl to import the object as one entity.");
    }
  }

  /** Visits the elements of each array among the members of an object, under the member's name. */
  private static void members(JsonParser in, RowReader text, Set<String> names, Visitor visitor)
      throws IOException {
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      JsonToken start = in.nextToken();
      if (start != JsonToken.VALUE_NULL || !DynamoItems.MORE_PAGES.contains(name)) {
        names.add(name);
      }
      if (start == JsonToken.START_ARRAY) {
        elements(in, text, name, visitor);
      } else if (start == JsonToken.START_OBJECT && name.equals(BATCH)) {
        members(in, text, names, visitor);
      } else {
        in.skipChildren();
      }
    }
  }

  private static void elements(
      JsonParser in, RowReader text, @Nullable String name, Visitor visitor) throws IOException {
    while (in.nextToken() != JsonToken.END_ARRAY) {
      row(in, text, name, visitor);
    }
  }

  private static void row(JsonParser in, RowReader text, @Nullable String name, Visitor visitor)
      throws IOException {
    long line = in.currentTokenLocation().getLineNr();
    Object tree = JsonTree.read(in);
    text.passed(in.currentLocation().getLineNr());
    visitor.row(line, name, tree);
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    Visitor rows =
        (line, member, tree) -> {
          if (member == null || lists.contains(member)) {
            boolean request = tree instanceof Map<?, ?> map && DynamoItems.isRequest(map);
            visitor.row(line, request ? member : null, tree);
          }
        };
    parse(
        (in, text) -> {
          for (JsonToken start = in.nextToken(); start != null; start = in.nextToken()) {
            if (start == JsonToken.START_ARRAY) {
              elements(in, text, null, rows);
            } else if (lists.isEmpty()) {
              row(in, text, null, rows);
            } else if (start == JsonToken.START_OBJECT) {
              long line = in.currentTokenLocation().getLineNr();
              Set<String> names = new HashSet<>();
              members(in, text, names, rows);
              if (paged && !DynamoItems.isPage(names)) {
                throw file.error(line, "expected another page of the scan");
              }
              hasLastPage |= Collections.disjoint(names, DynamoItems.MORE_PAGES);
            } else {
              throw file.error(in.currentTokenLocation().getLineNr(), "expected an object");
            }
          }
        });
  }

  /** Fails if the files, which have been read, hold pages of a scan but not its last. */
  static void requireLastPage(List<JsonDocuments> files) {
    List<JsonDocuments> pages = files.stream().filter(each -> each.paged).toList();
    if (!pages.isEmpty() && pages.stream().noneMatch(each -> each.hasLastPage)) {
      throw new InvalidInputException(
          pages.get(pages.size() - 1).file.name()
              + " ends with one page of a longer scan: it has a LastEvaluatedKey or NextToken. Import all the pages together, or the table itself as dynamodb://TABLE. To take just these items, pass --rows Items.");
    }
  }

  private void parse(Pass pass) throws IOException {
    try (RowReader text = file.read();
        JsonParser in = JsonTree.JSON.createParser(text)) {
      try {
        pass.run(in, text);
      } catch (JsonProcessingException e) {
        throw file.error(in.currentLocation().getLineNr(), JsonTree.problem(e));
      }
    }
  }
}
