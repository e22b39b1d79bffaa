package dev.kindred.cli.live;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.cli.input.TableItems;
import dev.kindred.cli.transfer.IndexFit;
import dev.kindred.cli.transfer.RuleFit;
import dev.kindred.spi.Catalog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes items to the store as entities. */
final class Target {
  private final Store store;
  private final TableItems items;
  private final TableImport.Listener listener;
  private final Catalog catalog;
  private final Set<KindRule> rules;
  private boolean hasWritten;

  Target(Store store, TableItems items, TableImport.Listener listener) {
    this.store = store;
    this.items = items;
    this.listener = listener;
    Schema schema = store.admin().storedSchema();
    this.catalog = IndexFit.catalog(schema.indexes());
    this.rules = schema.rules();
  }

  boolean hasWritten() {
    return hasWritten;
  }

  /** An item's entity as it is stored; null if it is left out or refused. */
  @Nullable Entity entity(Map<String, ?> item) {
    try {
      Entity entity = items.entity(item);
      if (entity == null) {
        return null;
      }
      Entity stored = IndexFit.stored(entity, catalog);
      rules.forEach(rule -> RuleFit.check(stored, rule));
      return stored;
    } catch (InvalidInputException e) {
      refuse(item, e);
      return null;
    }
  }

  private void refuse(Map<String, ?> item, StoreException error) {
    listener.refused(items.keyAttributes(item), String.valueOf(error.getMessage()), item);
  }

  /**
   * Deletes some keys, and writes some items. The entity that holds an item's unique value may be
   * about to give it up, so the item can wait. Its own outdated entity is deleted meanwhile, in
   * case the two have swapped values.
   *
   * @return the key attributes of the items that wait
   */
  List<Map<String, ?>> write(List<Map<String, ?>> found, Collection<Key> gone, boolean mayWait) {
    List<Map<String, ?>> waiting = new ArrayList<>();
    store.deleteAll(gone);
    found.forEach(items::see);
    List<Map<String, ?>> sources = new ArrayList<>();
    List<Write> writes = new ArrayList<>();
    for (Map<String, ?> item : found) {
      Entity entity = entity(item);
      if (entity != null) {
        sources.add(item);
        writes.add(Write.put(entity));
      }
    }
    store.admin().toolkit().reserveIds(writes.stream().map(Write::key).toList());
    List<WriteResult> results = store.write(writes);
    for (int i = 0; i < results.size(); i++) {
      StoreException error = results.get(i).error();
      if (error == null) {
        hasWritten = true;
      } else if (error instanceof DuplicateValueException && mayWait) {
        store.delete(writes.get(i).key());
        waiting.add(items.keyAttributes(sources.get(i)));
      } else if (error instanceof DuplicateValueException) {
        refuse(sources.get(i), error);
      } else {
        throw error;
      }
    }
    return waiting;
  }
}
