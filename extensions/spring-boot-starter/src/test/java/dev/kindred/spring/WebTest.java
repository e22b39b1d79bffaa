package dev.kindred.spring;

import static dev.kindred.spring.shop.Shop.Status.OPEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Cursor;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spring.autoconfigure.KindredAutoConfiguration;
import dev.kindred.spring.autoconfigure.KindredWebAutoConfiguration;
import dev.kindred.spring.shop.Shop;
import dev.kindred.spring.shop.Shop.Order;
import dev.kindred.spring.shop.Shop.Orders;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.autoconfigure.web.DataWebAutoConfiguration;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Sort;
import org.springframework.http.MediaType;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

class WebTest {
  record Link(Key key, Cursor cursor) {}

  @RestController
  static class Api {
    @Autowired Orders orders;
    @Autowired Store store;

    @GetMapping("/orders")
    Page<Order> orders(
        @RequestParam Shop.Status status,
        @RequestParam(required = false) Cursor cursor,
        Sort sort) {
      return orders.readByStatus(status, sort, Limit.of(1), cursor);
    }

    @GetMapping("/count")
    int count(@RequestParam Cursor cursor) {
      return store.page(Query.of("Other"), 1, cursor).items().size();
    }

    @GetMapping("/key")
    Key key(@RequestParam Key key) {
      return key;
    }

    @PostMapping("/link")
    Link link(@RequestBody Link link) {
      return link;
    }
  }

  @Test
  void keysCursorsAndPagesTravelAndBadOnesAre400() {
    new WebApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                KindredAutoConfiguration.class,
                KindredWebAutoConfiguration.class,
                JacksonAutoConfiguration.class,
                HttpMessageConvertersAutoConfiguration.class,
                WebMvcAutoConfiguration.class,
                DataWebAutoConfiguration.class))
        .withUserConfiguration(Contexts.ShopRepositories.class, Api.class)
        .withPropertyValues("kindred.url=mem:")
        .run(
            context -> {
              context
                  .getBean(Orders.class)
                  .saveAll(List.of(Order.of(1, OPEN, 1), Order.of(2, OPEN, 2)));
              MockMvcTester mvc = MockMvcTester.from(context);
              JsonMapper json = context.getBean(JsonMapper.class);

              Page<Order> first =
                  json.readValue(
                      mvc.get()
                          .uri("/orders?status=OPEN&cursor=")
                          .exchange()
                          .getResponse()
                          .getContentAsString(),
                      new TypeReference<Page<Order>>() {});
              assertThat(first.items()).containsExactly(Order.of(1, OPEN, 1));
              assertThat(first.previous()).isEmpty();
              Cursor next = first.next().orElseThrow();
              assertThat(mvc.get().uri("/orders?status=OPEN&cursor=" + next))
                  .bodyJson()
                  .isLenientlyEqualTo("{items: [{id: 2}], next: null}");

              Key key = Key.of("Customer", "ann").child("Order", 7).inNamespace("shop");
              assertThat(mvc.get().uri("/key").param("key", key.toString()))
                  .hasBodyTextEqualTo(json.writeValueAsString(key.toString()));
              String link = json.writeValueAsString(new Link(key, next));
              assertThat(post(mvc, link)).hasBodyTextEqualTo(link);

              for (String bad :
                  List.of(
                      "/key?key=nonsense",
                      "/orders?status=OPEN&cursor=nonsense",
                      "/orders?status=PAID&cursor=" + next,
                      "/count?cursor=" + next,
                      "/orders?status=OPEN&sort=rush",
                      "/orders?status=OPEN&sort=nothing")) {
                assertThat(mvc.get().uri(bad)).as(bad).hasStatus(400);
              }
              for (String bad :
                  List.of(
                      "{\"key\": \"nonsense\"}", "{\"key\": {}}", "{\"cursor\": \"nonsense\"}")) {
                assertThat(post(mvc, bad)).as(bad).hasStatus(400);
              }
            });
  }

  private static MvcTestResult post(MockMvcTester mvc, String body) {
    return mvc.post().uri("/link").contentType(MediaType.APPLICATION_JSON).content(body).exchange();
  }
}
