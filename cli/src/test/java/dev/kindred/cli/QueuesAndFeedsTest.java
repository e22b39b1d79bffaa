package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.patterns.KeywordSearch;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.RetryPolicy;
import dev.kindred.patterns.TaskQueue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueuesAndFeedsTest {
  @TempDir Path folder;

  private static String bury(Store store, String to) {
    TaskQueue mail = TaskQueue.of(store, "mail", new RetryPolicy(1, Duration.ZERO, Duration.ZERO));
    String id = mail.enqueue(NewTask.of(Entity.embedded().set("to", to).build()));
    mail.fail(mail.lease(1, Duration.ofMinutes(1)).get(0), "bounced");
    return id;
  }

  @Test
  void listsQueuesAndRequeuesOrDiscardsDeadLetters() {
    Cli cli = new Cli(folder);
    try (Store store = Store.open(cli.url(), TaskQueue.SCHEMA)) {
      store.applySchema();
      assertThat(cli.run("queue", "list").succeeded().err()).contains("No queue");
      String ann = bury(store, "ann");
      bury(store, "bob");
      bury(store.inNamespace("acme"), "cy");
      assertThat(cli.out("queue", "list"))
          .containsPattern("mail\\W+0\\W+0\\W+2")
          .containsPattern("mail\\W+acme\\W+0\\W+0\\W+1");
      assertThat(cli.out("queue", "dead", "mail"))
          .hasLineCount(2)
          .contains(ann, "bounced", "\"bob\"");
      cli.run("queue", "requeue", "mail").failed(Exit.BAD_INPUT, "--all");
      cli.run("queue", "requeue", "mail", ann, "typo").failed(Exit.NOT_FOUND, "typo");
      cli.out("queue", "requeue", "mail", ann);
      cli.run("queue", "discard", "mail", "--all").failed(Exit.NOT_CONFIRMED, "--yes");
      cli.out("queue", "discard", "mail", "--all", "--yes");
      cli.out("queue", "requeue", "mail", "--all", "--namespace", "acme");
      assertThat(TaskQueue.list(store))
          .hasSize(2)
          .allMatch(queue -> queue.due() == 1 && queue.deadLetters() == 0);
    }
  }

  @Test
  void aFeedFromASchemaFileSeesWhatCommandsWriteAndGoesIntoABackup() {
    Cli cli = new Cli(folder);
    String yaml = "version: 1\nindexes:\nfeeds:\n- name: sync\n  kinds: [Item, Order]\n";
    cli.out("put", "Order:1", "{}");
    assertThat(cli.run("schema", "diff", cli.file("schema.yaml", yaml)).out())
        .contains("+ Schema.feed(\"sync\", \"Item\")");
    cli.out("schema", "apply", cli.file("schema.yaml", yaml));
    assertThat(cli.out("schema", "show")).isEqualTo(yaml);
    assertThat(cli.out("schema", "show", "--format", "index-yaml"))
        .contains("_kindred.Feed.sync:Item");
    cli.load("Item.csv", "id,n\n1,1\n2,2\n", "--kind", "Item", "--key", "id").succeeded();
    assertThat(cli.out("feed", "list")).containsPattern("sync\\W+2\\W+0");
    cli.out("feed", "resend", "sync", "Order");
    cli.out("delete", "Item:1", "--yes");
    assertThat(cli.out("feed", "list")).containsPattern("sync\\W+3\\W+0");

    String backup = folder.resolve("backup.jsonl").toString();
    cli.out("backup", backup);
    Cli restored = cli.other("restored.db");
    restored.out("restore", backup);
    assertThat(restored.out("feed", "list")).containsPattern("sync\\W+3\\W+0");

    cli.run("feed", "drop", "snyc", "--yes").failed(Exit.NOT_FOUND, "snyc");
    cli.out("feed", "drop", "sync", "--yes");
    assertThat(cli.run("feed", "list").succeeded().err()).contains("no feed");
  }

  @Test
  void commandsKeepTheTokensOfADeclaredSearch() {
    Cli cli = new Cli(folder);
    Schema schema = KeywordSearch.on("Post", "words").over("title", "text");
    cli.out("schema", "apply", cli.file("schema.yaml", SchemaFiles.toYaml(schema)));
    assertThat(cli.out("schema", "show"))
        .endsWith("searches:\n- kind: Post\n  property: words\n  over: [title, text]\n");
    cli.out("put", "Post:1", "{\"title\": \"Night views\"}");
    assertThat(cli.column("Post", "words")).containsExactly(List.of("night", "views"));
  }
}
