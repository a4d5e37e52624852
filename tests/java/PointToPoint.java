import static com.ibm.mq.constants.MQConstants.*;

import com.ibm.mq.jms.MQConnectionFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.*;
import javax.net.ssl.SSLSocketFactory;

public class PointToPoint extends JmsScenarios {
  PointToPoint() throws JMSException {}

  public void carriesEachMessageType() throws Exception {
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(pattern(1_000_001));
    MapMessage map = session.createMapMessage();
    map.setLong("cents", 1250);
    StreamMessage stream = session.createStreamMessage();
    stream.writeDouble(1.5);
    MessageProducer producer = session.createProducer(queue());
    for (Message message :
        List.of(
            session.createTextMessage("Grüße €"),
            bytes,
            map,
            stream,
            session.createObjectMessage(42))) {
      producer.send(message);
    }
    MessageConsumer consumer = session.createConsumer(queue());
    expect("Grüße €", text(consumer.receive(PATIENCE_MS)));
    expect(pattern(1_000_001), consumer.receive(PATIENCE_MS).getBody(byte[].class));
    expect(1250L, ((MapMessage) consumer.receive()).getLong("cents"));
    expect(1.5, ((StreamMessage) consumer.receive()).readDouble());
    expect(42, ((ObjectMessage) consumer.receive()).getObject());
    expect(null, consumer.receive(20));
  }

  public void selects() throws Exception {
    MessageProducer producer = session.createProducer(queue());
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      Message message = session.createTextMessage("m" + i);
      message.setIntProperty("amount", i);
      message.setStringProperty("currency", i % 2 == 0 ? "EUR" : "USD");
      message.setJMSCorrelationID("c" + i);
      producer.send(message);
      ids.add(message.getJMSMessageID());
    }
    expect(
        List.of("m2", "m4"),
        drain(session.createConsumer(queue(), "amount > 1 AND currency = 'EUR'")));
    expect(List.of("m3"), drain(session.createConsumer(queue(), "JMSCorrelationID = 'c3'")));
    expect(
        List.of("m1"),
        drain(session.createConsumer(queue(), "JMSMessageID = '" + ids.get(1) + "'")));
    expect(1, depth(queueName));
  }

  public void browses() throws Exception {
    send(queue(), "a", "b".repeat(10_000), "c");
    List<String> seen = new ArrayList<>();
    for (var all = session.createBrowser(queue()).getEnumeration(); all.hasMoreElements(); ) {
      seen.add(text((Message) all.nextElement()));
    }
    expect(List.of("a", "b".repeat(10_000), "c"), seen);
    expect(3, depth(queueName));
  }

  public void answersOnATemporaryQueue() throws Exception {
    Session server = connection.createSession();
    server
        .createConsumer(queue())
        .setMessageListener(
            listener(
                request -> {
                  try (MessageProducer replies = server.createProducer(request.getJMSReplyTo())) {
                    replies.send(
                        server.createTextMessage("re: " + text(request)),
                        DeliveryMode.NON_PERSISTENT,
                        4,
                        0);
                  }
                }));
    TemporaryQueue replies = session.createTemporaryQueue();
    Message request = session.createTextMessage("balance");
    request.setJMSReplyTo(replies);
    session.createProducer(queue()).send(request);
    try (MessageConsumer consumer = session.createConsumer(replies)) {
      expect("re: balance", text(consumer.receive(PATIENCE_MS)));
    }
    server.close();
    replies.delete();
  }

  public void acknowledgesInEachMode() throws Exception {
    for (int mode :
        new int[] {
          Session.AUTO_ACKNOWLEDGE,
          Session.DUPS_OK_ACKNOWLEDGE,
          Session.CLIENT_ACKNOWLEDGE,
          Session.SESSION_TRANSACTED
        }) {
      send(queue(), "once");
      try (Session receiving = connection.createSession(mode)) {
        MessageConsumer consumer = receiving.createConsumer(queue());
        Message message = consumer.receive(PATIENCE_MS);
        expect(false, message.getJMSRedelivered());
        if (mode != Session.CLIENT_ACKNOWLEDGE && mode != Session.SESSION_TRANSACTED) continue;
        if (receiving.getTransacted()) receiving.rollback();
        else receiving.recover();
        message = consumer.receive(PATIENCE_MS);
        expect(2, message.getIntProperty("JMSXDeliveryCount"));
        if (receiving.getTransacted()) receiving.commit();
        else message.acknowledge();
      } finally {
        expect(0, depth(queueName));
      }
    }
  }

  public void movesAPoisonMessageToTheBackoutQueue() throws Exception {
    define(queueName, "BOTHRESH(2) BOQNAME(" + define("BACKOUT", "") + ")");
    send(queue(), "poison", "good");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = transacted.createConsumer(queue());
    for (int attempt = 0; attempt < 2; attempt++) {
      expect("poison", text(consumer.receive(PATIENCE_MS)));
      transacted.rollback();
    }
    expect("good", text(consumer.receive(PATIENCE_MS)));
    transacted.commit();
    expect(List.of("poison"), drain(session.createConsumer(session.createQueue("BACKOUT"))));
  }

  public void closingEndsAReceive() throws Exception {
    MessageConsumer consumer = connection.createSession().createConsumer(queue());
    FutureTask<Message> waiting = new FutureTask<>(consumer::receive);
    new Thread(waiting).start();
    ask("await_get", "");
    consumer.close();
    expect(null, waiting.get());
    send(queue(), "stays");
    expect(1, depth(queueName));
  }

  public void listenersStopStartAndOutlastAnInhibit() throws Exception {
    BlockingQueue<String> texts = listen(connection.createSession().createConsumer(queue()));
    send(queue(), "first", "x".repeat(100_000));
    expect("first", next(texts));
    expect("x".repeat(100_000), next(texts));
    connection.stop();
    send(queue(), "held");
    expect(1, depth(queueName));
    mqsc("ALTER QLOCAL('" + queueName + "') GET(DISABLED)");
    connection.start();
    mqsc("ALTER QLOCAL('" + queueName + "') GET(ENABLED)");
    expect("held", next(texts));
  }

  /** A rollback by one listener must never undo, nor a commit take, a message of the other. */
  public void listenersOfOneSessionTakeTurns() throws Exception {
    connection.stop();
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    BlockingQueue<String> committed = new LinkedBlockingQueue<>();
    List<String> expected = new ArrayList<>();
    for (String name : List.of(queueName, define("SECOND", ""))) {
      Queue queue = session.createQueue(name);
      for (int i = 0; i < 20; i++) {
        send(queue, name + i);
        expected.add(name + i + " at delivery 2");
      }
      transacted
          .createConsumer(queue)
          .setMessageListener(
              listener(
                  message -> {
                    if (!message.getJMSRedelivered()) {
                      transacted.rollback();
                      return;
                    }
                    transacted.commit();
                    committed.add(
                        text(message)
                            + " at delivery "
                            + message.getIntProperty("JMSXDeliveryCount"));
                  }));
    }
    connection.start();
    while (!expected.isEmpty())
      check(expected.remove(next(committed)), "each comes once, at delivery 2");
  }

  /** Closing a consumer, or a time-out, races with the deliveries on their way. */
  public void losesNothingWhenConsumersComeAndGo() throws Exception {
    for (int mode : new int[] {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT}) {
      int count = 200;
      Session sending = connection.createSession();
      FutureTask<Void> producer =
          new FutureTask<>(
              () -> {
                MessageProducer out = sending.createProducer(sending.createQueue(queueName));
                for (int i = 0; i <= count; i++) {
                  out.send(sending.createTextMessage("" + i), mode, 4, 0);
                  Thread.sleep(i % 3);
                }
                return null;
              });
      new Thread(producer).start();
      List<String> got = Collections.synchronizedList(new ArrayList<>());
      while (!producer.isDone()) {
        try (MessageConsumer consumer = session.createConsumer(queue())) {
          consumer.setMessageListener(listener(message -> got.add(text(message))));
          Thread.sleep(2);
        }
        try (MessageConsumer consumer = session.createConsumer(queue())) {
          Message message = consumer.receive(1);
          if (message != null) got.add(text(message));
        }
      }
      producer.get();
      try (MessageConsumer consumer = session.createConsumer(queue())) {
        got.addAll(drain(consumer));
      }
      for (int i = 0; i <= count; i++) expect(mode + ": " + i, mode + ": " + got.get(i));
    }
  }

  public void worksThroughAContext() throws Exception {
    try (JMSContext context = factory().createContext("app", "a password of some length")) {
      context.createProducer().setProperty("amount", 7).send(queue(), "simplified");
      expect(
          "simplified",
          context.createConsumer(queue(), "amount = 7").receiveBody(String.class, PATIENCE_MS));
    }
  }

  public void spillsOverToASecondSocket() throws Exception {
    for (int i = 0; i < 12; i++) {
      Session another = connection.createSession();
      another.createProducer(queue()).send(another.createTextMessage("" + i));
    }
    expect(12, depth(queueName));
  }

  public void worksWithLittleOrNoSharing() throws Exception {
    for (int conversations : new int[] {1, 0}) {
      try (Connection narrow = connect(factoryFor("SHARING", "SHARECNV(" + conversations + ")"))) {
        Session own = narrow.createSession(false, Session.AUTO_ACKNOWLEDGE);
        own.createProducer(queue()).send(own.createTextMessage("received"));
        MessageConsumer consumer = own.createConsumer(queue());
        expect("received", text(consumer.receive(PATIENCE_MS)));
        BlockingQueue<String> texts = listen(consumer);
        send(queue(), "heard");
        expect("heard", next(texts));
      }
    }
  }

  public void worksWithAsynchronousDefaultsOfAQueue() throws Exception {
    define(queueName, "DEFPRESP(ASYNC) DEFREADA(YES)");
    MessageProducer producer = session.createProducer(queue());
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (String text : List.of("a", "b", "c")) producer.send(session.createTextMessage(text));
    for (String suffix : List.of("?readAheadAllowed=0", "")) {
      try (Session receiving = connection.createSession()) {
        MessageConsumer consumer =
            receiving.createConsumer(session.createQueue("queue:///" + queueName + suffix));
        if (!suffix.isEmpty()) {
          expect("a", text(consumer.receive(PATIENCE_MS)));
        } else {
          BlockingQueue<String> texts = listen(consumer);
          expect(List.of("b", "c"), List.of(next(texts), next(texts)));
        }
      }
    }
  }

  public void sendsAsynchronously() throws Exception {
    Queue hurried = session.createQueue("queue:///" + queueName + "?putAsyncAllowed=1");
    MessageProducer producer = session.createProducer(hurried);
    Set<String> ids = new HashSet<>();
    for (int i = 0; i < 300; i++) {
      Message message = session.createTextMessage("" + i);
      producer.send(
          message, i % 10 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT, 4, 0);
      check(ids.add(message.getJMSMessageID()), "each message has an id of its own");
    }
    session.createProducer(null).send(hurried, session.createTextMessage("300"));
    MessageConsumer consumer = session.createConsumer(queue());
    for (int i = 0; i <= 300; i++) expect("" + i, text(consumer.receiveNoWait()));

    BlockingQueue<Integer> reasons = new LinkedBlockingQueue<>();
    CompletionListener completion =
        new CompletionListener() {
          public void onCompletion(Message message) {
            reasons.add(0);
          }

          public void onException(Message message, Exception failure) {
            reasons.add(reasonOf(failure));
          }
        };
    mqsc("ALTER QLOCAL('" + queueName + "') MAXDEPTH(1)");
    for (int expected : new int[] {0, MQRC_Q_FULL}) {
      producer.send(session.createTextMessage("confirmed later"), completion);
      expect(expected, next(reasons));
    }
  }

  public void aFailedAsynchronousSendFailsItsTransaction() throws Exception {
    mqsc("ALTER QLOCAL('" + queueName + "') MAXDEPTH(1)");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer =
        transacted.createProducer(
            session.createQueue("queue:///" + queueName + "?putAsyncAllowed=1"));
    producer.send(transacted.createTextMessage("fits"));
    producer.send(transacted.createTextMessage("does not"));
    expectReason(MQRC_BACKED_OUT, transacted::commit);
    expect(0, depth(queueName));
  }

  public void talksWithAnMqiProgram() throws Exception {
    Message sent = session.createTextMessage("from JMS");
    sent.setIntProperty("amount", 12);
    session.createProducer(queue()).send(sent);
    ask("echo_in_c", queueName);
    Message got = session.createConsumer(queue()).receive(PATIENCE_MS);
    expect("C read 'from JMS'", text(got));
    expect(13, got.getObjectProperty("amount"));
  }

  public void aMessageTooLongForAListenerHoldsUpNobodyElse() throws Exception {
    Connection narrow = connect(factoryFor("SHARED.NARROW", "MAXMSGL(5000)"));
    Queue other = session.createQueue(define("BESIDE", ""));
    BlockingQueue<String> held = listen(narrow.createSession().createConsumer(queue()));
    BlockingQueue<String> beside = listen(narrow.createSession().createConsumer(other));
    send(queue(), "x".repeat(6000), "behind it");
    ask("await_log", "a message listener waits");
    send(other, "unharmed");
    expect("unharmed", next(beside));
    expect(6000, text(session.createConsumer(queue()).receive(PATIENCE_MS)).length());
    expect("behind it", next(held));
  }

  public void hearsOfAMessageTooLongForItsListener() throws Exception {
    mqsc("DEFINE CHANNEL(NARROW) CHLTYPE(SVRCONN) MAXMSGL(5000) SHARECNV(1)");
    MQConnectionFactory factory = factory();
    factory.setChannel("NARROW");
    Connection narrow = connect(factory);
    BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
    narrow.setExceptionListener(failures::add);
    // The message comes second, or the socket could end while the listener is still being set.
    listen(narrow.createSession().createConsumer(queue()));
    send(queue(), "x".repeat(6000));
    expect(MQRC_CONNECTION_BROKEN, reasonOf(next(failures)));
    Connection again = connect(factory);
    expectReason(
        MQRC_TRUNCATED_MSG_FAILED,
        () -> again.createSession().createConsumer(queue()).receive(PATIENCE_MS));
    expect(1, depth(queueName));
  }

  public void usesTls() throws Exception {
    SSLSocketFactory sockets = trusting(ask("secure_channel", "SECURE"));
    for (String suite : List.of("*TLS12ORHIGHER", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")) {
      MQConnectionFactory factory = factory();
      factory.setChannel("SECURE");
      factory.setSSLSocketFactory(sockets);
      factory.setSSLCipherSuite(suite);
      Session secure = connect(factory).createSession();
      secure.createProducer(queue()).send(secure.createTextMessage(suite));
      expect(suite, text(secure.createConsumer(queue()).receive(PATIENCE_MS)));
    }
  }

  public void hearsWhenAnOperatorStopsTheChannel() throws Exception {
    mqsc("DEFINE CHANNEL(ENDED) CHLTYPE(SVRCONN)");
    MQConnectionFactory factory = factory();
    factory.setChannel("ENDED");
    Connection doomed = connect(factory);
    BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
    doomed.setExceptionListener(failures::add);
    listen(doomed.createSession().createConsumer(queue()));
    mqsc("STOP CHANNEL(ENDED)");
    expect(MQRC_CONNECTION_QUIESCING, reasonOf(next(failures)));
    doomed.close();
    expectReason(MQRC_CHANNEL_NOT_AVAILABLE, () -> connect(factory));
  }
}
