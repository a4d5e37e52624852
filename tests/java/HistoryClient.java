import static com.ibm.mq.constants.MQConstants.*;

import com.ibm.mq.MQException;
import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.msg.client.wmq.WMQConstants;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.jms.*;

/**
 * HistoryClient QMGR CONNAMES PUT-QUEUE TABLE GET-QUEUE: as history_client.c, with a putter that
 * has a CONNAME list and a getter that has a channel table. A line of input ends the putter, and
 * the end of the input the getter.
 */
public class HistoryClient extends Thread {
  private static final int PAUSE_MS = 20, WAIT_MS = 200, LARGEST_UNIT = 3;

  private final Connection connection;
  private final Session session;
  private final String name;
  private final MessageProducer producer;
  private final MessageConsumer consumer;
  private volatile boolean ending;
  private long last;

  HistoryClient(ConnectionFactory factory, String name, boolean putting) throws JMSException {
    this.name = name;
    connection = factory.createConnection();
    session = connection.createSession(Session.SESSION_TRANSACTED);
    producer = putting ? session.createProducer(session.createQueue(name)) : null;
    consumer = putting ? null : session.createConsumer(session.createQueue(name));
    connection.start();
    start();
  }

  private static int reasonOf(JMSException failure) {
    return failure.getCause() instanceof MQException cause ? cause.getReason() : 0;
  }

  /** Returns whether the queue was found empty. */
  private boolean doUnit(int size) throws JMSException {
    long begin = System.nanoTime();
    List<Long> numbers = new ArrayList<>();
    String outcome = "ok";
    try {
      while (numbers.size() < size) {
        if (producer != null) {
          numbers.add(++last);
          producer.send(session.createTextMessage(Long.toString(last)));
        } else if (consumer.receive(WAIT_MS) instanceof TextMessage message) {
          numbers.add(Long.parseLong(message.getText().trim()));
        } else {
          break;
        }
      }
      if (numbers.isEmpty()) return true;
      session.commit();
    } catch (JMSException failure) {
      if (reasonOf(failure) == MQRC_BACKED_OUT
          || failure instanceof TransactionRolledBackException) {
        session.rollback();
        return false;
      }
      if (reasonOf(failure) != MQRC_CALL_INTERRUPTED) throw failure;
      outcome = "unknown";
      session.rollback();
    }
    System.out.println(
        String.join(
            " ",
            name,
            producer != null ? "put" : "get",
            outcome,
            "" + begin,
            "" + System.nanoTime(),
            numbers.stream().map(String::valueOf).collect(Collectors.joining(" "))));
    return false;
  }

  @Override
  public void run() {
    try {
      for (int turn = 0; !ending; ++turn) {
        doUnit(1 + turn % LARGEST_UNIT);
        if (producer != null) sleep(PAUSE_MS);
      }
      while (consumer != null && !doUnit(LARGEST_UNIT)) continue;
      connection.close();
    } catch (JMSException | InterruptedException failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static MQConnectionFactory reconnecting(String queueManager) throws JMSException {
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
    factory.setQueueManager(queueManager);
    factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT_Q_MGR);
    return factory;
  }

  public static void main(String[] arguments) throws Exception {
    MQConnectionFactory byList = reconnecting(arguments[0]), byTable = reconnecting(arguments[0]);
    byList.setChannel("APP");
    byList.setConnectionNameList(arguments[1]);
    byTable.setCCDTURL(Path.of(arguments[3]).toUri().toURL());
    for (HistoryClient client :
        List.of(
            new HistoryClient(byList, arguments[2], true),
            new HistoryClient(byTable, arguments[4], false))) {
      System.in.read();
      client.ending = true;
      client.join();
      System.out.println("# " + client.name + " ended");
    }
  }
}
