package dev.kindred.spring.internal.worker;

import dev.kindred.MappingProfile;
import dev.kindred.Schema;
import dev.kindred.Transaction;
import dev.kindred.patterns.Change;
import dev.kindred.patterns.ChangeFeed;
import dev.kindred.patterns.RetryPolicy;
import dev.kindred.patterns.Task;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.spring.FeedHandler;
import dev.kindred.spring.TaskHandler;
import dev.kindred.spring.internal.KindredTransactionManager;
import dev.kindred.spring.internal.ThreadStores;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/**
 * Runs a worker for each handler method while the application runs. They start last and stop first,
 * so a running handler still has the other beans.
 */
public final class Handlers implements SmartLifecycle {
  private final ConfigurableListableBeanFactory beans;
  private final ThreadStores stores;
  private final List<TaskWorker> workers = new CopyOnWriteArrayList<>();
  private volatile boolean running;

  public Handlers(ConfigurableListableBeanFactory beans, ThreadStores stores) {
    this.beans = beans;
    this.stores = stores;
  }

  /** What the handlers need in the store's schema. */
  public static Schema schema(ConfigurableListableBeanFactory beans, MappingProfile profile) {
    List<Schema> parts = new ArrayList<>();
    if (!HandlerMethod.findAll(beans, TaskHandler.class).isEmpty()) {
      parts.add(TaskQueue.SCHEMA);
    }
    for (HandlerMethod<FeedHandler> handler : HandlerMethod.findAll(beans, FeedHandler.class)) {
      parts.add(
          Schema.feed(
              handler.mark().name(),
              Stream.of(handler.mark().of()).map(profile::kind).toArray(String[]::new)));
    }
    return Schema.of(parts);
  }

  @Override
  public void start() {
    List<HandlerMethod<TaskHandler>> tasks = HandlerMethod.findAll(beans, TaskHandler.class);
    List<HandlerMethod<FeedHandler>> feeds = HandlerMethod.findAll(beans, FeedHandler.class);
    requireOneEach(tasks, TaskHandler::value);
    requireOneEach(feeds, FeedHandler::name);
    try {
      tasks.forEach(handler -> workers.add(startTasks(handler)));
      feeds.forEach(handler -> workers.add(startFeed(handler)));
    } catch (RuntimeException e) {
      stop();
      throw e;
    }
    running = true;
  }

  private static <A extends Annotation> void requireOneEach(
      List<HandlerMethod<A>> handlers, Function<A, String> name) {
    Map<String, HandlerMethod<A>> byName = new HashMap<>();
    for (HandlerMethod<A> handler : handlers) {
      HandlerMethod<A> other = byName.put(name.apply(handler.mark()), handler);
      Assert.state(
          other == null,
          () ->
              handler
                  + " and "
                  + other
                  + " both handle "
                  + name.apply(handler.mark())
                  + ", so each would get only a part. Give them different names.");
    }
  }

  private TaskWorker startTasks(HandlerMethod<TaskHandler> handler) {
    Class<?> type =
        handler.parameter(
            each -> each == Task.class || each.isRecord(), "the payload's record or a Task");
    RetryPolicy usual = RetryPolicy.DEFAULT;
    TaskQueue queue =
        TaskQueue.of(
                stores.root(),
                handler.mark().value(),
                new RetryPolicy(
                    handler.mark().maxAttempts(), usual.firstBackoff(), usual.maxBackoff()))
            .allTenants();
    Consumer<Object> method = handler.on(beans);
    Consumer<Task> work =
        acknowledging(
            handler,
            queue,
            task ->
                method.accept(
                    type == Task.class ? task : task.payload(type.asSubclass(Record.class))));
    return TaskWorker.on(queue)
        .threads(handler.mark().threads())
        .start(task -> stores.runInNamespace(task.namespace(), () -> work.accept(task)));
  }

  /**
   * Wraps a transactional method in a transaction, which it joins and which also acknowledges the
   * task.
   */
  private Consumer<Task> acknowledging(
      HandlerMethod<?> handler, TaskQueue queue, Consumer<Task> work) {
    TransactionAttribute attribute =
        new AnnotationTransactionAttributeSource(false)
            .getTransactionAttribute(handler.method(), handler.type());
    if (attribute == null
        || attribute.isReadOnly()
        || attribute.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRED) {
      return work;
    }
    TransactionTemplate transaction =
        new TransactionTemplate(
            beans.getBean(KindredTransactionManager.NAME, PlatformTransactionManager.class),
            attribute);
    return task ->
        transaction.executeWithoutResult(
            status -> {
              work.accept(task);
              // Last, as each renewal of the lease changes the task's record.
              queue.acknowledge((Transaction) stores.operations(), List.of(task));
            });
  }

  private TaskWorker startFeed(HandlerMethod<FeedHandler> handler) {
    handler.parameter(Change.class::equals, "a Change");
    Consumer<Object> method = handler.on(beans);
    return ChangeFeed.of(stores.root(), handler.mark().name())
        .threads(handler.mark().threads())
        .start(
            change -> stores.runInNamespace(change.key().namespace(), () -> method.accept(change)));
  }

  @Override
  public void stop() {
    closeAll().join();
  }

  /** Returns at once, so that Spring's time limit for stopping holds. */
  @Override
  public void stop(Runnable whenStopped) {
    var unused = closeAll().whenComplete((nothing, failure) -> whenStopped.run());
  }

  /** Closes the workers side by side, so that none takes new work while another finishes. */
  private CompletableFuture<Void> closeAll() {
    SimpleAsyncTaskExecutor threads = new SimpleAsyncTaskExecutor("kindred-stop-");
    threads.setDaemon(true);
    CompletableFuture<?>[] closing =
        workers.stream()
            .map(worker -> CompletableFuture.runAsync(worker::close, threads))
            .toArray(CompletableFuture<?>[]::new);
    workers.clear();
    running = false;
    return CompletableFuture.allOf(closing);
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
