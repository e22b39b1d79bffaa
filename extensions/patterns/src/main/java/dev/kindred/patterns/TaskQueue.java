package dev.kindred.patterns;

import static java.util.Objects.requireNonNull;

import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.EntityOperations;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MappingProfile;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.DueRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A durable queue in the store. Thread-safe. The store's schema must include {@link #SCHEMA}.
 *
 * <p>Delivery is at least once and in no fixed order: a task comes back when its lease ends without
 * an acknowledgement. Writes that commit together with the acknowledgement happen exactly once.
 */
public final class TaskQueue {
  /** The one index that all queues share. */
  public static final Schema SCHEMA = Schema.of(TaskRecords.INDEX);

  /** The kinds that queues keep in the reserved namespace, for naming them in a migration. */
  public static final Set<String> SYSTEM_KINDS = Set.of(TaskRecords.KIND, CronSchedule.KIND);

  private static final int REMEMBERED_TAGS = 100;

  private final Store store;
  private final String name;
  private final TaskRecords records;
  private final RetryPolicy policy;
  private final MappingProfile mapping;
  private final boolean allTenants;
  private final Polls polls;

  /** For the tags leased lately. */
  private final Map<String, Polls> pollsByTag = new ConcurrentHashMap<>();

  private TaskQueue(Store store, String name, RetryPolicy policy, boolean allTenants) {
    this.store = store;
    this.name = name;
    this.records = new TaskRecords(name);
    this.policy = policy;
    this.mapping = store.admin().toolkit().options().mapping();
    this.allTenants = allTenants;
    this.polls = newPolls();
  }

  /** The queue of that name, which needs no creating, under {@link RetryPolicy#DEFAULT}. */
  public static TaskQueue of(Store store, String name) {
    return of(store, name, RetryPolicy.DEFAULT);
  }

  /** The queue of that name. The policy applies to the tasks that this object leases. */
  public static TaskQueue of(Store store, String name, RetryPolicy policy) {
    return new TaskQueue(store, name, policy, false);
  }

  /**
   * The queues that hold a task, by tenant and name: those of all tenants, unless the store is a
   * tenant view. It reads every task. Not a snapshot; safe to repeat.
   */
  public static List<QueueStatus> list(Store store) {
    Query tasks = Query.of(TaskRecords.KIND).inNamespace(SystemKeys.NAMESPACE);
    String tenant = Tenants.of(store);
    if (!tenant.isEmpty()) {
      tasks = tasks.keyPrefix(SystemKeys.of(tenant, TaskRecords.KIND, ""));
    }
    Instant now = store.clock().instant();
    Map<String, QueueStatus> queues = new TreeMap<>();
    store.system().stream(tasks)
        .map(task -> QueueStatus.of(StoredFormat.readable(task), now))
        .filter(one -> store.namespace().map(one.namespace()::equals).orElse(true))
        .forEach(one -> queues.merge(one.namespace() + " " + one.name(), one, QueueStatus::plus));
    return List.copyOf(queues.values());
  }

  /**
   * This queue together with those of its name in all tenants, for a worker that serves them all.
   * {@link Task#namespace()} tells whose a task is. Add tasks in a tenant's transaction, or through
   * the tenant's own queue.
   *
   * @throws InvalidInputException if the queue was opened on a tenant view
   */
  public TaskQueue allTenants() {
    if (store.namespace().isPresent()) {
      throw new InvalidInputException(
          "The queue " + name + " was opened on a tenant view, which cannot reach other tenants");
    }
    return new TaskQueue(store, name, policy, true);
  }

  public String name() {
    return name;
  }

  Store store() {
    return store;
  }

  /** The lines of the tasks that are waiting or leased. */
  private List<String> lines() {
    return allTenants
        ? List.of(records.line(""), records.lineOfAllTenants())
        : List.of(records.line(Tenants.of(store)));
  }

  Polls newPolls() {
    return pollsOf(lines());
  }

  private Polls pollsOf(List<String> lines) {
    return new Polls(
        store,
        lines.stream()
            .flatMap(line -> Polls.Shard.of(TaskRecords.KIND, name, line).stream())
            .toList());
  }

  /**
   * Adds a task atomically and returns its id. Each call makes a new task, so repeating one after
   * an unknown outcome may add two; to rule that out, enqueue in a transaction with an idempotency
   * key.
   */
  public String enqueue(NewTask task) {
    return enqueue(store.system(), ownTenant(), task);
  }

  /** Adds a task that exists if and only if the transaction commits. It takes one of its keys. */
  public String enqueue(Transaction tx, NewTask task) {
    return enqueue(tx.system(), Tenants.in(tx, store, "queue " + name), task);
  }

  private String enqueue(EntityOperations into, String tenant, NewTask task) {
    Entity record = create(tenant, task, now());
    into.put(record);
    return new Task(record, mapping).id();
  }

  private Entity create(String tenant, NewTask task, Instant now) {
    return records.create(
        tenant,
        task,
        task.payload instanceof Entity entity ? entity : mapping.toEmbedded(task.payload),
        now);
  }

  /** This queue's tenant. A queue of all tenants is refused. */
  String ownTenant() {
    if (allTenants) {
      throw new InvalidInputException(
          "This needs one tenant, and the queue "
              + name
              + " stands for all. Use TaskQueue.of(store.inNamespace(tenant), name), or the store itself for the default namespace.");
    }
    return Tenants.of(store);
  }

  /** Adds any number of tasks, atomically only one by one. Repeating it adds them again. */
  public void enqueueAll(Collection<NewTask> tasks) {
    Instant now = now();
    store.system().putAll(tasks.stream().map(task -> create(ownTenant(), task, now)).toList());
  }

  /**
   * Takes up to so many due tasks, each atomically, and hides them from others for a time. It is
   * empty only if no task is due. Safe to repeat: a task whose lease was written but not answered
   * comes back when that ends, with one attempt used.
   */
  public List<Task> lease(int most, Duration time) {
    return lease(polls, most, time);
  }

  /** As {@link #lease(int, Duration)}, taking only tasks with the tag. */
  public List<Task> leaseByTag(String tag, int most, Duration time) {
    if (pollsByTag.size() > REMEMBERED_TAGS) {
      pollsByTag.clear();
    }
    return lease(
        pollsByTag.computeIfAbsent(tag, unused -> pollsOf(List.of(records.line(ownTenant(), tag)))),
        most,
        time);
  }

  /**
   * Takes one due task and, if it has a tag, others with the same tag, each as {@link #lease(int,
   * Duration)} does.
   */
  public List<Task> leaseByTag(int most, Duration time) {
    List<Task> batch = new ArrayList<>(lease(Math.min(most, 1), time));
    if (!batch.isEmpty() && most > 1) {
      Task first = batch.get(0);
      TaskQueue own = allTenants ? of(Tenants.view(store, first.namespace()), name, policy) : this;
      first.tag().ifPresent(tag -> batch.addAll(own.leaseByTag(tag, most - 1, time)));
    }
    return batch;
  }

  private List<Task> lease(Polls from, int most, Duration time) {
    if (most < 1 || TaskRecords.checked("lease", time).isZero()) {
      throw new InvalidInputException("A lease needs at least 1 task and a time above zero");
    }
    return from.takeAny(most, due -> take(due, time));
  }

  /** Leases those of the tasks that are unchanged, and buries those that have no attempt left. */
  List<Task> take(List<Versioned<Entity>> due, Duration time) {
    Instant now = now();
    List<Write> writes =
        due.stream()
            .map(
                found ->
                    Write.put(taken(StoredFormat.readable(found.value()), now, time))
                        .ifUnchanged(found.version()))
            .toList();
    List<WriteResult> results = store.system().write(writes);
    List<Task> leased = new ArrayList<>();
    for (int i = 0; i < writes.size(); i++) {
      if (results.get(i).applied()
          && due.get(i).value().getLong("attempts") < policy.maxAttempts()) {
        leased.add(new Task(requireNonNull(writes.get(i).entity()), mapping));
      }
    }
    // A conflict means that another worker has the task; after any other error it comes back.
    for (WriteResult result : results) {
      if (leased.isEmpty()
          && result.error() != null
          && !(result.error() instanceof ConflictException)) {
        throw result.error();
      }
    }
    return leased;
  }

  private Entity taken(Entity task, Instant now, Duration time) {
    return task.getLong("attempts") < policy.maxAttempts()
        ? TaskRecords.leased(task, now.plus(time))
        : TaskRecords.failed(records.dead(task, now), "The lease of its last attempt ran out");
  }

  /**
   * Deletes leased tasks as part of a transaction, taking one of its keys for each.
   *
   * @throws ConflictException if one was leased again or acknowledged meanwhile; let it end the
   *     transaction, so that the work is not committed twice
   */
  public void acknowledge(Transaction tx, Collection<Task> tasks) {
    List<Key> keys = tasks.stream().map(this::keyOf).toList();
    for (Task task : tasks) {
      if (!tx.namespace().map(task.namespace()::equals).orElse(true)) {
        throw new InvalidInputException(task + " belongs to another tenant than the transaction");
      }
    }
    Map<Key, Entity> current = tx.system().getAll(keys);
    for (Task task : tasks) {
      if (!task.holds(current.get(keyOf(task)))) {
        throw new ConflictException(
            task + " is no longer under this lease: it was leased again or acknowledged");
      }
    }
    tx.system().deleteAll(keys);
  }

  /**
   * Atomically deletes a leased task, or a listed dead letter. False if the lease was lost. Safe to
   * repeat, and then false.
   */
  public boolean acknowledge(Task task) {
    return change(task, current -> null);
  }

  /**
   * Atomically gives a task back, due after its backoff or as a dead letter. False if the lease was
   * lost. Safe to repeat, and then false.
   */
  public boolean fail(Task task, String error) {
    return change(
        task,
        current ->
            TaskRecords.failed(
                task.attempts() < policy.maxAttempts()
                    ? records.dueAt(current, now().plus(policy.backoff(task.attempts())))
                    : records.dead(current, now()),
                error));
  }

  /** Atomically makes a lease end this long from now. False if it was lost. Safe to repeat. */
  public boolean extend(Task task, Duration time) {
    TaskRecords.checked("lease", time);
    // A transactional handler may ask for more time, and asking twice does no harm.
    return change(
        store.outsideTransactions(),
        task,
        current -> DueRecords.renew(current, now().plus(time)).build());
  }

  /** Makes a leased task due again, with its attempt unused. */
  void giveBack(Task task) {
    change(
        task,
        current -> records.dueAt(current, now()).set("attempts", task.attempts() - 1).build());
  }

  /**
   * The tasks that used up their attempts. They stay until requeued or acknowledged. As consistent
   * as {@link Store#stream}.
   */
  public Stream<Task> deadLetters() {
    return store.system().stream(inLines(TaskRecords.DEAD)).map(dead -> new Task(dead, mapping));
  }

  /**
   * Atomically makes a listed dead letter due now, with all its attempts. False if it has changed
   * since. Safe to repeat, and then false.
   */
  public boolean requeue(Task deadLetter) {
    return change(deadLetter, current -> records.dueAt(current, now()).set("attempts", 0).build());
  }

  /**
   * Counts the tasks that are waiting or leased, by reading them. Not a snapshot; safe to repeat.
   */
  public long size() {
    return store.system().count(inLines(""));
  }

  private Query inLines(String suffix) {
    return Query.union(
        lines().stream().map(line -> DueRecords.in(TaskRecords.KIND, line + suffix)).toList());
  }

  /** Replaces or deletes a task under its lease. False if that was lost. */
  private boolean change(Task task, Function<Entity, @Nullable Entity> change) {
    return change(store, task, change);
  }

  private boolean change(Store through, Task task, Function<Entity, @Nullable Entity> change) {
    Key key = keyOf(task);
    return through
        .system()
        .transactAndGet(
            tx -> {
              Entity current = tx.get(key).filter(task::holds).orElse(null);
              Entity changed = current == null ? null : change.apply(current);
              if (changed != null) {
                tx.put(changed);
              } else if (current != null) {
                tx.delete(key);
              }
              return current != null;
            });
  }

  private Key keyOf(Task task) {
    if (!name.equals(task.stored.getString("queue"))
        || !(allTenants || task.namespace().equals(Tenants.of(store)))) {
      throw new InvalidInputException(
          task + " does not belong to the queue " + name + " of this tenant");
    }
    return task.stored.key();
  }

  private Instant now() {
    return store.clock().instant();
  }
}
