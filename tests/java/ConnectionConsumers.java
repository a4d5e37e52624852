import com.ibm.mq.jms.MQConnectionFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.*;

/**
 * How an application server feeds message-driven beans: a consumer hands messages to a pool of
 * sessions.
 */
public class ConnectionConsumers extends JmsScenarios {
  private final BlockingQueue<String> committed = new LinkedBlockingQueue<>();

  public ConnectionConsumers() throws JMSException {}

  /** Three transacted sessions, which roll "poison" back and commit the rest. */
  private ServerSessionPool pool(Connection owner) throws JMSException {
    BlockingQueue<ServerSession> idle = new LinkedBlockingQueue<>();
    for (int i = 0; i < 3; i++) {
      Session worker = owner.createSession(true, Session.SESSION_TRANSACTED);
      worker.setMessageListener(
          listener(
              message -> {
                if (text(message).equals("poison")) {
                  worker.rollback();
                  return;
                }
                worker.commit();
                committed.add(text(message));
              }));
      idle.add(
          new ServerSession() {
            public Session getSession() {
              return worker;
            }

            public void start() {
              new Thread(
                      () -> {
                        worker.run();
                        idle.add(this);
                      })
                  .start();
            }
          });
    }
    return () -> {
      try {
        return next(idle);
      } catch (InterruptedException interrupted) {
        throw new JMSException("interrupted");
      }
    };
  }

  private Connection sharing(int conversations, String clientId) throws JMSException {
    MQConnectionFactory factory = factoryFor("SHARING", "SHARECNV(" + conversations + ")");
    if (clientId != null) factory.setClientID(clientId);
    return connect(factory);
  }

  private void expectEachOnce(Destination destination) throws Exception {
    Set<String> sent = new HashSet<>();
    for (int i = 0; i < 20; i++) sent.add("message " + i);
    send(destination, sent.toArray(String[]::new));
    while (!sent.isEmpty()) check(sent.remove(next(committed)), "each comes once");
  }

  public void readsAQueueAtEverySharing() throws Exception {
    for (int conversations : new int[] {0, 1, 10}) {
      try (Connection owner = sharing(conversations, null)) {
        send(queue(), "already there");
        owner.createConnectionConsumer(queue(), null, pool(owner), 5);
        expect("already there", next(committed));
        expectEachOnce(queue());
      }
      expect(0, depth(queueName));
    }
  }

  public void twoShareAQueueAndSelect() throws Exception {
    Message other = session.createTextMessage("not selected");
    other.setStringProperty("colour", "blue");
    session.createProducer(queue()).send(other);
    for (Connection owner : List.of(connect(factory()), connect(factory()))) {
      owner.createConnectionConsumer(queue(), "colour IS NULL", pool(owner), 1);
    }
    expectEachOnce(queue());
    expect(1, depth(queueName));
  }

  public void movesAPoisonMessageToTheBackoutQueue() throws Exception {
    define(queueName, "BOTHRESH(3) BOQNAME(" + define("POISONED", "") + ")");
    connection.createConnectionConsumer(queue(), null, pool(connection), 1);
    send(queue(), "poison", "sound");
    expect("sound", next(committed));
    expect(
        "poison",
        text(session.createConsumer(session.createQueue("POISONED")).receive(PATIENCE_MS)));
  }

  public void readsATopic() throws Exception {
    for (int conversations : new int[] {1, 10}) {
      try (Connection owner = sharing(conversations, null)) {
        Topic topic = session.createTopic("beans/plain");
        owner.createConnectionConsumer(topic, null, pool(owner), 5);
        expectEachOnce(topic);
      }
    }
  }

  public void readsADurableSubscription() throws Exception {
    for (int conversations : new int[] {1, 10}) {
      Topic topic = session.createTopic("beans/durable/" + conversations);
      try (Connection owner = sharing(conversations, "bean" + conversations)) {
        owner.createDurableConnectionConsumer(topic, "kept", null, pool(owner), 5);
        expectEachOnce(topic);
      }
      send(topic, "while it was away");
      try (Connection owner = sharing(conversations, "bean" + conversations)) {
        owner.createDurableConnectionConsumer(topic, "kept", null, pool(owner), 5);
        expect("while it was away", next(committed));
      }
    }
  }

  public void twoShareASubscription() throws Exception {
    for (int conversations : new int[] {1, 10}) {
      Topic plain = session.createTopic("beans/shared/" + conversations);
      Topic durable = session.createTopic("beans/shared/durable/" + conversations);
      for (Connection owner : List.of(sharing(conversations, null), sharing(conversations, null))) {
        owner.createSharedConnectionConsumer(plain, "ours " + conversations, null, pool(owner), 1);
        owner.createSharedDurableConnectionConsumer(
            durable, "for good " + conversations, null, pool(owner), 1);
      }
      expectEachOnce(plain);
      expectEachOnce(durable);
      expect(null, committed.poll());
    }
  }

  public void movesAPoisonPublicationToTheBackoutQueue() throws Exception {
    mqsc(
        "DEFINE QMODEL(BEANS) DEFTYPE(PERMDYN) SHARE DEFSOPT(SHARED) BOTHRESH(2) BOQNAME("
            + define("SPOILED", "")
            + ")");
    mqsc("DEFINE TOPIC(RISKY) TOPICSTR('risky') MDURMDL(BEANS) MNDURMDL(BEANS)");
    Topic topic = session.createTopic("risky");
    Connection owner = sharing(10, "risky");
    owner.createConnectionConsumer(topic, null, pool(owner), 1);
    owner.createDurableConnectionConsumer(topic, "kept", null, pool(owner), 1);
    send(topic, "poison", "sound");
    MessageConsumer spoiled = session.createConsumer(session.createQueue("SPOILED"));
    for (int i = 0; i < 2; i++) {
      expect("sound", next(committed));
      expect("poison", text(spoiled.receive(PATIENCE_MS)));
    }
  }

  /** There the client falls back to the queued publish/subscribe of MQ 6. */
  public void isRefusedATopicOnAChannelThatSharesNothing() throws Exception {
    Connection owner = sharing(0, null);
    try {
      owner.createConnectionConsumer(session.createTopic("beans/unshared"), null, pool(owner), 5);
    } catch (JMSException refusal) {
      for (Throwable cause = refusal; cause != null; cause = cause.getCause()) {
        if (cause.getMessage().contains("SYSTEM.JMS.REPORT.QUEUE")) return;
      }
    }
    check(false, "the client names the queue that it lacks");
  }

  public void needsNoRightButToSubscribe() throws Exception {
    mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bean') AUTHADD(CONNECT,INQ)");
    mqsc("DEFINE TOPIC(GUARDED) TOPICSTR('guarded')");
    mqsc("SET AUTHREC PROFILE(GUARDED) OBJTYPE(TOPIC) PRINCIPAL('bean') AUTHADD(SUB)");
    MQConnectionFactory factory = factoryFor("GUARDED", "");
    mqsc("ALTER CHANNEL(GUARDED) CHLTYPE(SVRCONN) MCAUSER('bean')");
    Connection owner = connect(factory);
    Topic topic = session.createTopic("guarded/news");
    owner.createConnectionConsumer(topic, null, pool(owner), 5);
    expectEachOnce(topic);
  }
}
