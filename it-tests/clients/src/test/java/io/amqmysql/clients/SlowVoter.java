package io.amqmysql.clients;

import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A second party to a transaction, which holds it between the two phases until told its vote. */
final class SlowVoter implements XAResource {
  private final CompletableFuture<Boolean> agrees = new CompletableFuture<>();
  private volatile boolean asked;

  boolean wasAsked() {
    return asked;
  }

  void vote(boolean commit) {
    agrees.complete(commit);
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    asked = true;
    if (!agrees.join()) {
      throw new XAException(XAException.XA_RBROLLBACK);
    }
    return XA_OK;
  }

  @Override
  public void start(Xid xid, int flags) {}

  @Override
  public void end(Xid xid, int flags) {}

  @Override
  public void commit(Xid xid, boolean onePhase) {}

  @Override
  public void rollback(Xid xid) {}

  @Override
  public void forget(Xid xid) {}

  @Override
  public Xid[] recover(int flags) {
    return new Xid[0];
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return other == this;
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }
}
