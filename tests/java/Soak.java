import java.util.BitSet;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.jms.*;

/**
 * A transacted producer feeds a transacted listener, which passes each message on to a ledger queue
 * in the same unit of work, while the queue manager is killed again and again.
 */
public class Soak extends JmsScenarios {
  private static final int MESSAGES = 20_000;
  private static final int BATCH = 50;
  private static final int KILLS = 10;

  private final AtomicInteger moved = new AtomicInteger();
  private final BitSet acknowledged = new BitSet();
  private volatile boolean finished;

  Soak() throws JMSException {}

  private interface Work {
    void on(Connection connection, Session transacted) throws Exception;
  }

  private FutureTask<Void> keepDoing(Work work) {
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              while (true) {
                try (Connection connection =
                    factory().createConnection("app", "a password of some length")) {
                  work.on(connection, connection.createSession(Session.SESSION_TRANSACTED));
                  return null;
                } catch (JMSException lost) {
                  Thread.sleep(20);
                }
              }
            });
    new Thread(task).start();
    return task;
  }

  // A batch whose commit got no answer may or may not be there, so its numbers are not used again.
  private void produce(Session transacted, AtomicInteger numbers) throws JMSException {
    MessageProducer producer = transacted.createProducer(transacted.createQueue(queueName));
    while (acknowledged.cardinality() < MESSAGES) {
      int first = numbers.getAndAdd(BATCH);
      for (int i = first; i < first + BATCH; i++)
        producer.send(transacted.createTextMessage("" + i));
      transacted.commit();
      acknowledged.set(first, first + BATCH);
    }
  }

  private void forward(Connection connection, Session transacted) throws Exception {
    CountDownLatch broken = new CountDownLatch(1);
    connection.setExceptionListener(failure -> broken.countDown());
    MessageProducer ledger = transacted.createProducer(transacted.createQueue("LEDGER"));
    transacted
        .createConsumer(transacted.createQueue(queueName))
        .setMessageListener(
            message -> {
              try {
                ledger.send(message);
                moved.incrementAndGet();
                if (text(message).endsWith("9")) transacted.commit();
              } catch (JMSException lost) {
                broken.countDown();
              }
            });
    connection.start();
    while (!finished) {
      if (broken.await(20, TimeUnit.MILLISECONDS)) throw new JMSException("the connection broke");
    }
  }

  public void nothingIsLostOrDoubled() throws Exception {
    define("LEDGER", "");
    AtomicInteger numbers = new AtomicInteger();
    FutureTask<Void> producer = keepDoing((connection, transacted) -> produce(transacted, numbers));
    FutureTask<Void> forwarder = keepDoing(this::forward);
    Random random = new Random(1);
    for (int kill = 0; kill < KILLS; kill++) {
      int due = MESSAGES / (KILLS + 1) * kill + random.nextInt(MESSAGES / KILLS);
      while (moved.get() < due) Thread.sleep(2);
      crash();
    }
    producer.get();
    ask("await_empty", queueName);
    finished = true;
    forwarder.get();

    int previous = -1;
    for (String entry : ask("drain", "LEDGER").split(" ")) {
      int number = Integer.parseInt(entry);
      check(number > previous, number + " is doubled or out of order");
      acknowledged.clear(number);
      previous = number;
    }
    check(acknowledged.isEmpty(), "lost: " + acknowledged);
  }
}
