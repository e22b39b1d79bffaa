package dev.kindred.benchmarks.dynamodb;

import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.benchmarks.orders.Order;
import dev.kindred.benchmarks.orders.OrderBean;
import dev.kindred.dynamodb.ItemConversions;
import dev.kindred.spi.Catalog;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;

/** One order to an item and back, with no server. */
@State(Scope.Thread)
public class ConversionBench {
  private final Catalog catalog =
      Catalog.EMPTY.withEntries(
          List.of(new Catalog.Entry(Order.BY_STATUS.eventual(), Catalog.State.READY, 0)));
  private final Mapper<Order> mapper = Mapper.of(Order.class);
  private final TableSchema<OrderBean> schema = TableSchema.fromBean(OrderBean.class);
  private final Order order = Order.sample(4_242);
  private final OrderBean bean = OrderBean.of(order);
  private final Key key = mapper.keyOf(order);
  private final Map<String, AttributeValue> ourItem = asInAReply(kindredToItem());
  private final Map<String, AttributeValue> theirItem = asInAReply(enhancedToItem());

  private static Map<String, AttributeValue> asInAReply(Map<String, AttributeValue> item) {
    return GetItemResponse.builder().item(item).build().item();
  }

  @Benchmark
  public Order kindredFromItem() {
    return mapper.fromEntity(ItemConversions.entity(key, ourItem));
  }

  @Benchmark
  public OrderBean enhancedFromItem() {
    return schema.mapToItem(theirItem);
  }

  @Benchmark
  public Map<String, AttributeValue> kindredToItem() {
    return ItemConversions.item(mapper.toEntity(order), catalog);
  }

  @Benchmark
  public Map<String, AttributeValue> enhancedToItem() {
    return schema.itemToMap(bean, true);
  }
}
