import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * W9. Takes a broker's name and port. Each line of its input, "listeners" or "stream" and a number
 * of milliseconds, is one measurement, so that one warm JVM serves all the rounds.
 */
public final class JmsWorkload {
  private static final int BODY_BYTES = 2048;
  private static final int PAIRS = 16;
  private static final int MOST_IN_FLIGHT = 2000;
  private static final long PATIENCE_NANOS = 60_000_000_000L;

  private final ConnectionFactory factory;
  private final String queue;
  private final boolean persistent;
  private final List<Connection> connections = new ArrayList<>();
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong balance = new AtomicLong();
  private volatile boolean sending = true;

  private JmsWorkload(String broker, int port, boolean persistent) throws JMSException {
    this.factory = factoryOf(broker, port);
    this.persistent = persistent;
    // The other two clients send ahead and read ahead without being asked.
    boolean mustAsk = broker.equals("tenace") && !persistent;
    this.queue = mustAsk ? "queue:///Q?putAsyncAllowed=1&readAheadAllowed=1" : "Q";
  }

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> fail(failure));
    for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
      boolean persistent = input.next().equals("listeners");
      var run = new JmsWorkload(arguments[0], Integer.parseInt(arguments[1]), persistent);
      double rate = run.measure(input.nextLong());
      System.out.println("{\"rate\": " + rate + ", \"messages\": " + run.sent + "}");
    }
    System.exit(0);
  }

  private static void fail(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private static ConnectionFactory factoryOf(String broker, int port) throws JMSException {
    String url = "tcp://127.0.0.1:" + port;
    if (broker.equals("activemq")) {
      return new org.apache.activemq.ActiveMQConnectionFactory(
          url + "?jms.watchTopicAdvisories=false");
    }
    if (broker.equals("artemis")) {
      return new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url);
    }
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
    factory.setHostName("127.0.0.1");
    factory.setPort(port);
    factory.setChannel("APP");
    return factory;
  }

  /** The consumed rate while the producers run. Afterwards the listeners finish what is left. */
  private double measure(long milliseconds) throws JMSException, InterruptedException {
    List<Thread> producers = new ArrayList<>();
    for (int pair = 0; pair < (persistent ? PAIRS : 1); pair++) {
      listen(openSession(persistent));
      Session session = openSession(false);
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      producer.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
      producers.add(new Thread(() -> produce(session, producer)));
    }
    for (Connection connection : connections) {
      connection.start();
    }
    long start = System.nanoTime();
    producers.forEach(Thread::start);
    Thread.sleep(milliseconds);
    final double rate = received.get() * 1e9 / (System.nanoTime() - start);
    sending = false;
    for (Thread producer : producers) {
      producer.join();
    }
    long stopped = System.nanoTime();
    while (received.get() < sent.get() && System.nanoTime() - stopped < PATIENCE_NANOS) {
      Thread.sleep(1);
    }
    for (Connection connection : connections) {
      connection.close();
    }
    if (received.get() != sent.get() || balance.get() != 0) {
      throw new IllegalStateException("sent " + sent + ", and " + received + " or others arrived");
    }
    return rate;
  }

  private Session openSession(boolean transacted) throws JMSException {
    Connection connection = factory.createConnection();
    connections.add(connection);
    return connection.createSession(
        transacted ? Session.SESSION_TRANSACTED : Session.DUPS_OK_ACKNOWLEDGE);
  }

  private void listen(Session session) throws JMSException {
    byte[] body = new byte[BODY_BYTES];
    session
        .createConsumer(session.createQueue(queue))
        .setMessageListener(
            message -> {
              try {
                ((BytesMessage) message).readBytes(body);
                if (persistent) {
                  session.commit();
                }
                balance.addAndGet(-weight(ByteBuffer.wrap(body).getLong()));
                received.incrementAndGet();
              } catch (JMSException failure) {
                fail(failure);
              }
            });
  }

  private void produce(Session session, MessageProducer producer) {
    ByteBuffer body = ByteBuffer.allocate(BODY_BYTES);
    try {
      while (sending) {
        if (sent.get() > received.get() + MOST_IN_FLIGHT) {
          LockSupport.parkNanos(persistent ? 5_000_000 : 200_000);
          continue;
        }
        long number = sent.incrementAndGet();
        balance.addAndGet(weight(number));
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body.putLong(0, number).array());
        producer.send(message);
      }
    } catch (JMSException failure) {
      fail(failure);
    }
  }

  /** A loss and a duplicate do not cancel out in the sum of these. */
  private static long weight(long number) {
    return new java.util.SplittableRandom(number).nextLong();
  }
}
