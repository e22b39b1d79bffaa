package dev.kindred.benchmarks.datastore;

import com.google.cloud.datastore.BaseEntity;
import com.google.datastore.v1.Entity;
import com.google.datastore.v1.EntityResult;
import com.google.protobuf.InvalidProtocolBufferException;
import com.googlecode.objectify.ObjectifyFactory;
import com.googlecode.objectify.impl.EntityMetadata;
import com.googlecode.objectify.impl.translate.LoadContext;
import com.googlecode.objectify.impl.translate.SaveContext;
import com.googlecode.objectify.util.Closeable;
import dev.kindred.Mapper;
import dev.kindred.benchmarks.orders.Order;
import dev.kindred.benchmarks.orders.OrderBean;
import dev.kindred.datastore.MessageConversions;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One order to Datastore's message and back. Nothing is sent. */
@State(Scope.Thread)
public class ConversionBench {
  private static final String PROJECT = "benchmark";

  // The client takes these steps for Objectify on every request, and does not expose them.
  private static final MethodHandle TO_MESSAGE = hidden(BaseEntity.class, "toPb");
  private static final MethodHandle FROM_MESSAGE =
      hidden(com.google.cloud.datastore.Entity.class, "fromPb", Entity.class);

  private final Mapper<Order> mapper = Mapper.of(Order.class);
  private final MessageConversions conversions = new MessageConversions(PROJECT);
  private final ObjectifyFactory factory = Peer.objectify(PROJECT, 1);
  private final EntityMetadata<OrderBean> metadata = registered(factory);
  private final Order order = Order.sample(4_242);
  private final OrderBean bean = OrderBean.of(order);
  private final EntityResult reply = asInAReply(kindredToMessage());
  private Closeable session = () -> {};

  @Setup
  public void checkThatBothGiveTheSame() throws Throwable {
    session = factory.begin();
    if (!objectifyToMessage().equals(kindredToMessage())
        || !kindredFromMessage().equals(order)
        || !objectifyFromMessage().getTags().equals(order.tags())) {
      throw new IllegalStateException("The two libraries disagree on the order");
    }
  }

  @TearDown
  public void endSession() {
    session.close();
  }

  @Benchmark
  public Entity kindredToMessage() {
    return conversions.message(mapper.toEntity(order));
  }

  @Benchmark
  public Entity objectifyToMessage() throws Throwable {
    return (Entity) TO_MESSAGE.invoke(metadata.save(bean, new SaveContext()));
  }

  @Benchmark
  public Order kindredFromMessage() {
    return mapper.fromEntity(conversions.entity(reply));
  }

  @Benchmark
  public OrderBean objectifyFromMessage() throws Throwable {
    var entity = (com.google.cloud.datastore.Entity) FROM_MESSAGE.invoke(reply.getEntity());
    return metadata.load(entity, new LoadContext(null));
  }

  private static EntityResult asInAReply(Entity entity) {
    try {
      return EntityResult.parseFrom(
          EntityResult.newBuilder()
              .setEntity(entity)
              .setVersion(1_700_000_000_000_000L)
              .build()
              .toByteString());
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle hidden(Class<?> owner, String name, Class<?>... parameters) {
    try {
      Method method = owner.getDeclaredMethod(name, parameters);
      method.setAccessible(true);
      return MethodHandles.lookup().unreflect(method);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static EntityMetadata<OrderBean> registered(ObjectifyFactory factory) {
    factory.register(OrderBean.class);
    return factory.getMetadata(OrderBean.class);
  }
}
