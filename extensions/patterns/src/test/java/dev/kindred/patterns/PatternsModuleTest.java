package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.kindred.Index;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.inmemory.InMemoryModule;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.List;
import org.junit.jupiter.api.Test;

class PatternsModuleTest {
  static final class Shop {
    @Inject Store store;

    @Inject
    @Named("mail")
    TaskQueue mail;

    @Inject
    @Named("orders")
    ShardedCounter orders;

    @Inject
    @Named("email")
    UniqueLookup email;

    @Inject
    @Named("posts")
    KeywordSearch posts;

    @Inject
    @Named("sync")
    ChangeFeed sync;
  }

  @Test
  void bindsEachPatternUnderItsName() {
    Index email = Index.on("User").equalTo("email").unique();
    KeywordSearch search = KeywordSearch.on("Post", "words");
    // doc:start patterns-guice
    Injector injector =
        Guice.createInjector(
            new InMemoryModule(
                Schema.of(
                    TaskQueue.SCHEMA, email, search.over("text"), Schema.feed("sync", "Post"))),
            new PatternsModule()
                .queue("mail")
                .feed("sync")
                .counter("orders")
                .unique("email", email)
                .search("posts", search));
    // doc:end
    Shop shop = injector.getInstance(Shop.class);
    try (Store store = shop.store) {
      store.transact(
          tx -> {
            shop.mail.enqueue(tx, NewTask.empty());
            shop.orders.add(tx, 2);
          });
      assertThat(List.of(shop.mail.size(), shop.orders.get())).containsExactly(1L, 2L);
      assertThat(shop.email.find("nobody")).isEmpty();
      assertThat(shop.sync.status().backlog()).isZero();
      assertThat(shop.posts).isSameAs(search);
    }
  }
}
