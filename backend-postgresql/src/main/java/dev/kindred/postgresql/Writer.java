package dev.kindred.postgresql;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Patch;
import dev.kindred.StoreException;
import dev.kindred.ValueType;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Reads;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends mutations and patches, each batch in one request. Thread-safe. */
final class Writer {
  private static final Pattern VERSION = Pattern.compile("[0-9a-f-]*");

  /** The types whose values are equal exactly if their JSON is. */
  private static final Set<ValueType> COMPARABLE =
      Set.of(
          ValueType.NULL,
          ValueType.BOOLEAN,
          ValueType.LONG,
          ValueType.STRING,
          ValueType.BYTES,
          ValueType.TIMESTAMP,
          ValueType.KEY);

  /** What the mutations of a request have to do with each other. */
  enum Mode {
    TOGETHER,
    APART,
    REINDEX
  }

  private final Database database;

  Writer(Database database) {
    this.database = database;
  }

  List<Outcome> apply(List<Mutation> mutations, Mode mode, Call call) {
    int size = mutations.size();
    List<byte[]> given = mutations.stream().map(mutation -> Layout.id(mutation.key())).toList();
    List<Integer> order =
        IntStream.range(0, size)
            .boxed()
            .sorted(Comparator.comparing(given::get, Arrays::compareUnsigned))
            .toList();
    StringBuilder actions = new StringBuilder();
    byte[][] ids = new byte[size][];
    String[] kinds = new String[size];
    String[] namespaces = new String[size];
    @Nullable String[] versions = new String[size];
    @Nullable String[] bodies = new String[size];
    @Nullable String[] exacts = new String[size];
    String[] entries = new String[size];
    for (int i = 0; i < size; i++) {
      Mutation mutation = mutations.get(order.get(i));
      actions.append(action(mutation, mode));
      ids[i] = given.get(order.get(i));
      kinds[i] = Layout.kind(mutation.key().kind());
      namespaces[i] = mutation.key().namespace();
      versions[i] = expected(mutation);
      entries[i] = Layout.entries(mutation);
      if (mutation instanceof Mutation.Put put) {
        String json = EntityJson.write(put.entity());
        bodies[i] = Layout.withoutNul(json);
        exacts[i] = json.equals(bodies[i]) ? null : json;
      }
    }

    List<Outcome> answers =
        send(
            call,
            size,
            "apply(?, ?, ?, ?, ?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[])",
            mode == Mode.TOGETHER,
            actions.toString(),
            ids,
            kinds,
            namespaces,
            versions,
            bodies,
            exacts,
            entries);
    List<Outcome> outcomes = new ArrayList<>(answers);
    for (int i = 0; i < size; i++) {
      outcomes.set(order.get(i), answers.get(i));
      count(mutations.get(order.get(i)), answers.get(i), call);
    }
    return outcomes;
  }

  private static String action(Mutation mutation, Mode mode) {
    return mutation.match(
        put -> mode == Mode.REINDEX ? "r" : "p",
        delete -> "d",
        check -> "c",
        Mutation.Update::notOffered);
  }

  /** Another backend's version may hold what text cannot, and must only be unlike any of ours. */
  private static @Nullable String expected(Mutation mutation) {
    Version version = mutation.expected();
    return version == null
        ? null
        : VERSION.matcher(version.token()).matches() ? version.token() : "foreign";
  }

  Outcome patch(Mutation.Update update, Call call) {
    Patch patch = update.patch();
    Entity conditions = patch.conditions();
    List<String> texts =
        Stream.of(conditions, patch.values(), patch.additions()).map(EntityJson::write).toList();
    if (!conditions.names().stream()
            .allMatch(name -> COMPARABLE.contains(ValueType.of(conditions.get(name))))
        || !texts.stream().allMatch(json -> json.equals(Layout.withoutNul(json)))
        || patch.removals().stream().anyMatch(name -> name.indexOf('\0') >= 0)) {
      return Outcome.declined();
    }
    Outcome outcome =
        send(
                call,
                1,
                "patch(?, ?, ?::jsonb, ?::jsonb, ?::jsonb, ?::text[])",
                Layout.id(patch.key()),
                texts.get(0),
                texts.get(1),
                texts.get(2),
                patch.removals().toArray(String[]::new))
            .get(0);
    count(update, outcome, call);
    return outcome;
  }

  private static void count(Mutation mutation, Outcome outcome, Call call) {
    call.count(0, 0, mutation.writes() && outcome.status() == Outcome.Status.APPLIED ? 1 : 0);
  }

  /** Calls a function that answers with a letter for each of so many mutations. */
  private List<Outcome> send(Call call, int size, String function, Object... arguments) {
    try {
      String letters =
          database.write(call, function, row -> row.next() ? row.getString(1) : "", arguments);
      return letters.chars().mapToObj(Writer::outcome).toList();
    } catch (StoreException e) {
      return Collections.nCopies(size, Outcome.unwritten(e));
    } catch (SQLException e) {
      return Collections.nCopies(size, Errors.outcome(e, database.schema));
    }
  }

  private static Outcome outcome(int letter) {
    return switch (letter) {
      case 'a' -> Outcome.applied();
      case 'c' -> Outcome.conflict();
      case 'u' -> Outcome.unchanged();
      case 'd' -> Outcome.declined();
      default -> Outcome.unknown(null);
    };
  }

  /** Works in small transactions, which let other writers in. */
  void dropIndex(Index index, Call call) {
    byte[] prefix = Layout.prefix(index);
    for (Optional<byte[]> from = Optional.of(prefix); from.isPresent(); ) {
      byte[] low = from.get();
      from = Reads.retrying(call, () -> dropSome(prefix, low, call));
    }
  }

  private Optional<byte[]> dropSome(byte[] prefix, byte[] low, Call call) {
    try {
      return database.write(
          call,
          "drop_entries(?, ?, ?)",
          row -> Optional.ofNullable(row.next() ? row.getBytes(1) : null),
          prefix,
          low);
    } catch (SQLException e) {
      throw Errors.translate(e, database.schema);
    }
  }
}
