package io.amqmysql.tables;

import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.Change;
import io.amqmysql.model.Checkpoint;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns one batch's changes into statements. Inserts come first and deletes last, which groups them
 * into few statements and keeps every row's own changes in order.
 */
final class ChangeScript {
  private final Tables tables;
  private final long maxPacketBytes;
  private final List<Change.Add> adds = new ArrayList<>();
  private final List<Change.AddJob> jobAdds = new ArrayList<>();
  private final List<Sql> inOrder = new ArrayList<>();
  private final List<Long> removedJobs = new ArrayList<>();

  ChangeScript(Tables tables, long maxPacketBytes) {
    this.tables = tables;
    this.maxPacketBytes = maxPacketBytes;
  }

  List<Sql> build(List<Change> changes, Checkpoint checkpoint) {
    changes.forEach(this::add);
    var script = new ArrayList<Sql>();
    Chunks.split(adds, Change::sizeBytes, maxPacketBytes)
        .forEach(chunk -> script.add(tables.messages.insert(chunk)));
    script.addAll(tables.jobs.insert(jobAdds, maxPacketBytes));
    script.addAll(inOrder);
    script.addAll(tables.jobs.delete(removedJobs, maxPacketBytes));
    script.addAll(tables.messages.delete(checkpoint.deletedRows()));
    script.addAll(tables.checkpoints.write(checkpoint.lanes(), maxPacketBytes));
    script.addAll(tables.producers.write(checkpoint.producers(), maxPacketBytes));
    return script;
  }

  /**
   * Acks, settles and sweeps have no statement of their own: the checkpoint carries their effect.
   */
  private void add(Change change) {
    if (change instanceof Change.Add add) {
      adds.add(add);
    } else if (change instanceof Change.Rewrite rewrite) {
      inOrder.add(tables.messages.rewrite(rewrite.row(), rewrite.content()));
    } else if (change instanceof Change.SetAside aside) {
      inOrder.add(tables.messages.setAside(aside.row(), aside.reason()));
    } else if (change instanceof Change.KeepRefused refused) {
      inOrder.add(tables.messages.keep(refused));
    } else if (change instanceof Change.Prepare prepare) {
      inOrder.addAll(tables.prepared.insert(prepare.transaction(), maxPacketBytes));
    } else if (change instanceof Change.Resolve resolve) {
      inOrder.add(tables.prepared.delete(resolve.transactionId()));
    } else if (change instanceof Change.ForgetProducers) {
      inOrder.add(tables.producers.deleteAll());
    } else if (!(change instanceof Change.Ack
        || change instanceof Change.Settle
        || change instanceof Change.Sweep)) {
      addCatalogChange(change);
    }
  }

  private void addCatalogChange(Change change) {
    if (change instanceof Change.CreateDestination create) {
      inOrder.add(tables.destinations.insert(create.destination()));
      inOrder.add(tables.store.recordId(create.destination().id()));
    } else if (change instanceof Change.RemoveDestination remove) {
      inOrder.add(tables.destinations.markRemoved(remove.destinationId()));
      inOrder.add(tables.subscriptions.deleteAllOf(remove.destinationId()));
      inOrder.add(tables.checkpoints.deleteDestination(remove.destinationId()));
    } else if (change instanceof Change.ForgetDestination forget) {
      inOrder.add(tables.destinations.delete(forget.destinationId()));
    } else if (change instanceof Change.Subscribe subscribe) {
      inOrder.add(tables.subscriptions.insert(subscribe.subscription()));
      inOrder.add(tables.store.recordId(subscribe.subscription().id()));
    } else if (change instanceof Change.LearnNoLocal learn) {
      inOrder.add(
          tables.subscriptions.setNoLocal(
              learn.destinationId(), learn.subscriptionId(), learn.noLocal()));
    } else if (change instanceof Change.Unsubscribe unsubscribe) {
      inOrder.add(
          tables.subscriptions.markRemoved(
              unsubscribe.destinationId(), unsubscribe.subscriptionId()));
    } else if (change instanceof Change.ForgetSubscription forget) {
      inOrder.add(tables.subscriptions.delete(forget.destinationId(), forget.subscriptionId()));
      inOrder.add(
          tables.checkpoints.deleteSubscription(forget.destinationId(), forget.subscriptionId()));
    } else {
      addJobChange(change);
    }
  }

  private void addJobChange(Change change) {
    if (change instanceof Change.AddJob add) {
      jobAdds.add(add);
    } else if (change instanceof Change.UpdateJob update) {
      inOrder.add(tables.jobs.update(update.job()));
    } else if (change instanceof Change.RemoveJob remove) {
      String reason = remove.setAsideReason();
      if (reason != null) {
        inOrder.add(tables.jobs.setAside(remove.job(), reason));
      }
      removedJobs.add(remove.job().id());
    } else {
      throw new IllegalStateException("No statement writes " + change.getClass());
    }
  }
}
