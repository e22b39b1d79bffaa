package dev.kindred.conformance;

import dev.kindred.Schema;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The topics of the suite. */
final class Topics {
  /** In running order. Those that store much come last, as emulators slow down with size. */
  static final List<Supplier<Topic>> ALL =
      List.of(
          KeysTopic::new,
          ValuesTopic::new,
          OrderTopic::new,
          IndexesTopic::new,
          IndexShapesTopic::new,
          QueriesTopic::new,
          CursorsTopic::new,
          SealedCursorsTopic::new,
          ListScreensTopic::new,
          ShortcutsTopic::new,
          VersionsTopic::new,
          TransactionsTopic::new,
          BodiesTopic::new,
          PatchesTopic::new,
          TenantsTopic::new,
          GroupsTopic::new,
          UniqueTopic::new,
          FeedsTopic::new,
          ExpiryTopic::new,
          TalliesTopic::new,
          MappingTopic::new,
          ObjectsTopic::new,
          ObjectPatchesTopic::new,
          FieldMismatchTopic::new,
          AsyncTopic::new,
          TelemetryTopic::new,
          BackendTopic::new,
          SnapshotsTopic::new,
          InventoryTopic::new,
          IndexBuildsTopic::new,
          FaultsTopic::new,
          ConcurrencyTopic::new,
          DeadlinesTopic::new,
          RandomHistoryTopic::new,
          LimitsTopic::new,
          BatchesTopic::new);

  private Topics() {}

  /** The rules of a topic, by name. */
  static List<TopicRule> rules(Supplier<Topic> topic) {
    Class<? extends Topic> type = topic.get().getClass();
    String name = type.getSimpleName().replaceFirst("Topic$", "");
    return Stream.of(type.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Rule.class))
        .sorted(Comparator.comparing(Method::getName))
        .map(method -> new TopicRule(name, topic, method))
        .toList();
  }

  /** What the shared storage declares. */
  static Schema sharedSchema() {
    return Schema.of(ALL.stream().map(topic -> topic.get().schema()).toList());
  }
}
