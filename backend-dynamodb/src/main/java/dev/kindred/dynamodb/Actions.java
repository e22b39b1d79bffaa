package dev.kindred.dynamodb;

import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.services.dynamodb.model.ConditionCheck;
import software.amazon.awssdk.services.dynamodb.model.Delete;
import software.amazon.awssdk.services.dynamodb.model.Put;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;

/** Puts drafts into the form that a transaction on the named table takes. */
record Actions(String name) {
  /** The actions of a transaction: one for each draft, in their order, then those on their rows. */
  List<TransactWriteItem> of(List<Draft> drafts) {
    List<TransactWriteItem> actions = new ArrayList<>(drafts.stream().map(this::action).toList());
    for (Draft draft : drafts) {
      for (Item row : draft.carried().puts()) {
        actions.add(
            TransactWriteItem.builder()
                .put(put -> put.tableName(name).item(row.attributes()))
                .build());
      }
      for (Item row : draft.carried().deletes()) {
        actions.add(
            TransactWriteItem.builder()
                .delete(delete -> delete.tableName(name).key(row.attributes()))
                .build());
      }
    }
    return actions;
  }

  private TransactWriteItem action(Draft draft) {
    Expression condition = draft.condition(true);
    if (draft.isCheck()) {
      ConditionCheck.Builder check =
          ConditionCheck.builder().tableName(name).key(draft.address().attributes());
      condition.addTo(
          check::conditionExpression,
          check::expressionAttributeNames,
          check::expressionAttributeValues);
      return TransactWriteItem.builder()
          .conditionCheck(check.returnValuesOnConditionCheckFailure(Table.STORED_ITEM).build())
          .build();
    } else if (draft.removesItem()) {
      Delete.Builder delete = Delete.builder().tableName(name).key(draft.address().attributes());
      condition.addTo(
          delete::conditionExpression,
          delete::expressionAttributeNames,
          delete::expressionAttributeValues);
      return TransactWriteItem.builder()
          .delete(delete.returnValuesOnConditionCheckFailure(Table.STORED_ITEM).build())
          .build();
    }
    Put.Builder put = Put.builder().tableName(name).item(draft.item().attributes());
    condition.addTo(
        put::conditionExpression, put::expressionAttributeNames, put::expressionAttributeValues);
    return TransactWriteItem.builder()
        .put(put.returnValuesOnConditionCheckFailure(Table.STORED_ITEM).build())
        .build();
  }
}
