import java.util.List;
import javax.jms.*;

/** Delivery delay. */
public class Delays extends JmsScenarios {
  static final String WAITING = "SYSTEM.DDELAY.LOCAL.QUEUE";
  static final int DELAY_MS = 500;
  static final int HOUR_MS = 3_600_000;

  public Delays() throws JMSException {}

  static Message sendLater(Session in, Destination destination, String text, long delayMs)
      throws JMSException {
    try (MessageProducer producer = in.createProducer(destination)) {
      producer.setDeliveryDelay(delayMs);
      Message message = in.createTextMessage(text);
      message.setIntProperty("amount", 12);
      producer.send(message);
      return message;
    }
  }

  public void aMessageArrivesAsItWasSentAndNotEarly() throws Exception {
    Message sent = sendLater(session, queue(), "later", DELAY_MS);
    Message got = session.createConsumer(queue()).receive(PATIENCE_MS);
    check(System.currentTimeMillis() >= sent.getJMSDeliveryTime(), "it came early");
    expect(
        List.of("later", 12, sent.getJMSMessageID(), sent.getJMSDeliveryTime()),
        List.of(
            text(got),
            got.getIntProperty("amount"),
            got.getJMSMessageID(),
            got.getJMSDeliveryTime()));
  }

  public void aPublicationIsDelayedToo() throws Exception {
    Topic topic = session.createTopic(queueName);
    MessageConsumer subscriber = session.createConsumer(topic);
    Message sent = sendLater(session, topic, "news", DELAY_MS);
    expect("news", text(subscriber.receive(PATIENCE_MS)));
    check(System.currentTimeMillis() >= sent.getJMSDeliveryTime(), "it came early");
  }

  public void onlyACommittedSendArrives() throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    sendLater(transacted, queue(), "undone", 1);
    transacted.rollback();
    sendLater(transacted, queue(), "done", 1);
    transacted.commit();
    expect("done", text(session.createConsumer(queue()).receive(PATIENCE_MS)));
  }

  public void theDestinationDecidesWhatOutlivesACrash() throws Exception {
    for (String persistent : List.of("YES", "NO")) {
      String name = define(queueName + persistent, "DEFPSIST(" + persistent + ")");
      sendLater(
          session,
          session.createQueue("queue:///" + name + "?persistence=-1&targetClient=1"),
          "x",
          HOUR_MS);
    }
    expect(2, depth(WAITING));
    crash();
    expect(1, depth(WAITING));
    mqsc("CLEAR QLOCAL(" + WAITING + ")");
  }

  public void aDelayPastTheQueuesExpiryCapIsRefused() throws Exception {
    define(queueName, "CAPEXPRY(10)");
    expectReason(2013, () -> sendLater(session, queue(), "never", HOUR_MS));
  }
}
