import static javax.transaction.xa.XAResource.*;

import com.ibm.mq.jms.MQXAConnectionFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import javax.jms.*;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** XA sessions, driven verb by verb. */
public class Branches extends JmsScenarios {
  record Name(String text) implements Xid {
    public int getFormatId() {
      return 7;
    }

    public byte[] getGlobalTransactionId() {
      return text.getBytes(StandardCharsets.UTF_8);
    }

    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  XASession xa = open();
  XAResource resource = xa.getXAResource();

  public Branches() throws JMSException {}

  XASession open() throws JMSException {
    XAConnection opened =
        aim(new MQXAConnectionFactory()).createXAConnection("app", "a password of some length");
    connections.add(opened);
    opened.start();
    return opened.createXASession();
  }

  void put(XASession in, String text, int mode) throws JMSException {
    try (MessageProducer producer = in.createProducer(in.createQueue(queueName))) {
      producer.send(in.createTextMessage(text), mode, 4, 0);
    }
  }

  Xid work(String name, Action action) throws Exception {
    Xid xid = new Name(name);
    resource.start(xid, TMNOFLAGS);
    action.run();
    resource.end(xid, TMSUCCESS);
    return xid;
  }

  List<String> waiting() throws JMSException {
    try (MessageConsumer consumer =
        connect(factory()).createSession().createConsumer(xa.createQueue(queueName))) {
      return drain(consumer);
    }
  }

  List<String> inDoubt() throws XAException {
    return Arrays.stream(resource.recover(TMSTARTRSCAN))
        .map(xid -> new String(xid.getGlobalTransactionId(), StandardCharsets.UTF_8))
        .sorted()
        .toList();
  }

  static void expectCode(int code, Action action) throws Exception {
    try {
      action.run();
    } catch (XAException refusal) {
      expect(code, refusal.errorCode);
      return;
    }
    check(false, "nothing failed; expected " + code);
  }

  public void aPreparedBranchHoldsItsWorkOverACrash() throws Exception {
    send(queue(), "order");
    Xid xid =
        work(
            "crash",
            () -> {
              expect(
                  "order", text(xa.createConsumer(xa.createQueue(queueName)).receive(PATIENCE_MS)));
              put(xa, "payment", DeliveryMode.PERSISTENT);
              put(xa, "quote", DeliveryMode.NON_PERSISTENT);
            });
    expect(XA_OK, resource.prepare(xid));
    crash();
    xa = open();
    resource = xa.getXAResource();
    expect(List.of(), waiting());
    expect(List.of("crash"), inDoubt());
    resource.commit(xid, false);
    expect(List.of("payment"), waiting());
    expect(List.of(), inDoubt());
    expectCode(XAException.XAER_NOTA, () -> resource.commit(xid, false));
  }

  public void aCommitOnABrokenSocketLeavesTheBranch() throws Exception {
    Xid xid = work("broken", () -> put(xa, "payment", DeliveryMode.PERSISTENT));
    expect(XA_OK, resource.prepare(xid));
    crash();
    expectCode(XAException.XAER_RMFAIL, () -> resource.commit(xid, false));
    expectCode(XAException.XAER_RMERR, () -> resource.commit(xid, false));
    open().getXAResource().commit(xid, false);
    expect(List.of("payment"), waiting());
  }

  public void aRollbackAfterACrashCountsOnce() throws Exception {
    send(queue(), "order");
    Xid xid =
        work("counted", () -> xa.createConsumer(xa.createQueue(queueName)).receive(PATIENCE_MS));
    expect(XA_OK, resource.prepare(xid));
    crash();
    open().getXAResource().rollback(xid);
    for (int i = 0; i < 2; i++) {
      Session browsing = connect(factory()).createSession();
      Message back =
          (Message)
              browsing
                  .createBrowser(browsing.createQueue(queueName))
                  .getEnumeration()
                  .nextElement();
      expect(2, back.getIntProperty("JMSXDeliveryCount"));
      if (i == 0) crash();
    }
  }

  public void commitsInOnePhaseAndVotesReadOnly() throws Exception {
    resource.commit(work("one", () -> put(xa, "payment", DeliveryMode.PERSISTENT)), true);
    expect(XA_RDONLY, resource.prepare(work("idle", () -> {})));
    expect(List.of("payment"), waiting());
  }

  public void joinsSuspendsAndResumes() throws Exception {
    Xid xid = new Name("shared");
    resource.start(xid, TMNOFLAGS);
    put(xa, "first", DeliveryMode.PERSISTENT);
    resource.end(xid, TMSUSPEND);
    resource.rollback(work("between", () -> put(xa, "undone", DeliveryMode.PERSISTENT)));
    resource.start(xid, TMRESUME);
    resource.end(xid, TMSUCCESS);
    XASession other = open();
    other.getXAResource().start(xid, TMJOIN);
    put(other, "second", DeliveryMode.PERSISTENT);
    expectCode(XAException.XAER_PROTO, () -> resource.prepare(xid));
    other.getXAResource().end(xid, TMSUCCESS);
    resource.prepare(xid);
    other.getXAResource().commit(xid, false);
    expect(List.of("first", "second"), waiting());
  }

  public void recoversInPages() throws Exception {
    for (int i = 0; i < 40; i++)
      resource.prepare(work("page " + i, () -> put(xa, "x", DeliveryMode.PERSISTENT)));
    expect(40, inDoubt().size());
    for (Xid xid : resource.recover(TMSTARTRSCAN)) resource.rollback(xid);
    expect(0, depth(queueName));
  }

  public void refusesWorkOutsideABranch() {
    expectReason(2072, () -> put(xa, "lost", DeliveryMode.PERSISTENT));
  }
}
