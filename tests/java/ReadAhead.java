import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.*;

/**
 * Non-persistent messages reach the client before it asks for them, and persistent ones never do.
 */
public class ReadAhead extends JmsScenarios {
  public ReadAhead() throws JMSException {}

  private Queue ahead(String name) throws JMSException {
    return session.createQueue("queue:///" + name + "?readAheadAllowed=1");
  }

  /** Sends the numbers from `first` up to `end`, each with this many blanks. */
  private void fill(String name, int mode, int first, int end, int blanks) throws JMSException {
    try (MessageProducer producer = session.createProducer(session.createQueue(name))) {
      for (int i = first; i < end; i++)
        producer.send(session.createTextMessage(i + " ".repeat(blanks)), mode, 4, 0);
    }
  }

  /** With every tenth one persistent, and some that are too long to go ahead. */
  private List<String> fillMixed(String name, int count) throws JMSException {
    List<String> sent = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      fill(
          name,
          i % 10 == 9 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT,
          i,
          i + 1,
          i % 37 == 5 ? 50_000 : i);
      sent.add("" + i);
    }
    return sent;
  }

  public void stopsInFrontOfAPersistentMessage() throws Exception {
    fill(queueName, DeliveryMode.NON_PERSISTENT, 0, 20, 0);
    fill(queueName, DeliveryMode.PERSISTENT, 20, 21, 0);
    fill(queueName, DeliveryMode.NON_PERSISTENT, 21, 25, 0);
    try (MessageConsumer consumer = session.createConsumer(ahead(queueName))) {
      expect("0", text(consumer.receive(PATIENCE_MS)));
      ask("await_depth", queueName + " 5");
      for (int i = 1; i < 20; i++) expect("" + i, text(consumer.receiveNoWait()));
    }
    Message persistent = session.createConsumer(queue()).receiveNoWait();
    expect("20", text(persistent));
    expect(false, persistent.getJMSRedelivered());
  }

  public void takesNoMoreThanTheClientHasRoomFor() throws Exception {
    fill(queueName, DeliveryMode.NON_PERSISTENT, 0, 300, 3000);
    MessageConsumer consumer = session.createConsumer(ahead(queueName));
    for (int i = 0; i < 300; i++) {
      expect("" + i, text(consumer.receive(PATIENCE_MS)).trim());
      if (i % 50 == 0) check(depth(queueName) >= 300 - i - 70, "little is on its way");
    }
    expect(null, consumer.receiveNoWait());
  }

  public void followsTheQueuesDefault() throws Exception {
    define(queueName, "DEFREADA(YES)");
    fill(queueName, DeliveryMode.NON_PERSISTENT, 0, 10, 0);
    expect("0", text(session.createConsumer(queue()).receive(PATIENCE_MS)));
    ask("await_depth", queueName + " 0");
  }

  public void isOffWhereItIsDisabledAndInATransaction() throws Exception {
    String disabled = define("DISABLED", "DEFREADA(DISABLED)");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    for (String name : List.of(disabled, queueName)) {
      fill(name, DeliveryMode.NON_PERSISTENT, 0, 10, 0);
      try (MessageConsumer consumer =
          (name == disabled ? session : transacted).createConsumer(ahead(name))) {
        expect("0", text(consumer.receive(PATIENCE_MS)));
      }
      expect(9, depth(name));
    }
  }

  public void keepsTheOrderForAThread() throws Exception {
    List<String> sent = fillMixed(queueName, 200);
    expect(
        sent, drain(session.createConsumer(ahead(queueName))).stream().map(String::trim).toList());
  }

  public void keepsTheOrderForTwoListenersOfOneSession() throws Exception {
    connection.stop();
    Session listening = connection.createSession();
    List<BlockingQueue<String>> heard = new ArrayList<>();
    List<String> sent = null;
    for (String name : List.of(queueName, define("SECOND", ""))) {
      sent = fillMixed(name, 200);
      heard.add(listen(listening.createConsumer(ahead(name))));
    }
    connection.start();
    for (BlockingQueue<String> texts : heard) {
      for (String text : sent) expect(text, next(texts).trim());
    }
    fill(queueName, DeliveryMode.PERSISTENT, 200, 201, 0);
    expect("200", next(heard.get(0)));
  }

  public void aListenerThatClosesLosesNothing() throws Exception {
    fill(queueName, DeliveryMode.NON_PERSISTENT, 0, 500, 1000);
    BlockingQueue<String> texts = new LinkedBlockingQueue<>();
    try (MessageConsumer consumer = connection.createSession().createConsumer(ahead(queueName))) {
      consumer.setMessageListener(
          listener(
              message -> {
                texts.add(text(message));
                Thread.sleep(1);
              }));
      expect("0", next(texts).trim());
    }
    texts.addAll(drain(session.createConsumer(queue())));
    for (int i = 1; i < 500; i++) expect("" + i, next(texts).trim());
  }
}
