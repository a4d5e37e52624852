import com.ibm.mq.jakarta.jms.MQXAConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.XAConnectionFactory;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.concurrent.locks.LockSupport;
import javax.sql.XADataSource;
import org.postgresql.xa.PGXADataSource;

/**
 * Moves transfers from the queue INCOMING to the table booked, and from the table orders to the
 * queue OUTGOING, each in a global transaction, until it is killed. Nothing but the transaction
 * keeps one from being lost or doubled.
 */
public class Transfers {
  static final int TIMEOUT_S = 4;
  static final int THREADS_EACH_WAY = 2;
  static final int IDLE_MS = 200;

  interface Work {
    void run(Session queues, Connection tables) throws Exception;
  }

  interface Manager {
    /** After a failure, the next call connects again. */
    void transact(Work work) throws Exception;
  }

  /** The arguments are the manager's name, the queue manager's port and the database's URL. */
  public static void main(String[] args) throws Exception {
    MQXAConnectionFactory factory = new MQXAConnectionFactory();
    factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
    factory.setConnectionNameList("127.0.0.1(" + args[1] + ")");
    factory.setChannel("APP");
    factory.setQueueManager("QM1");
    PGXADataSource source = new PGXADataSource();
    source.setUrl(args[2]);

    XAConnectionFactory queues = Trap.watch(XAConnectionFactory.class, factory, "queue");
    XADataSource tables = Trap.watch(XADataSource.class, source, "table");
    Manager manager =
        args[0].equals("Atomikos") ? new Atomikos(queues, tables) : new Narayana(queues, tables);
    for (int i = 0; i < THREADS_EACH_WAY; i++) {
      new Thread(() -> repeat(manager, Transfers::book)).start();
      new Thread(() -> repeat(manager, Transfers::send)).start();
    }
    Trap.obey();
    System.exit(0);
  }

  static void repeat(Manager manager, Work work) {
    while (true) {
      try {
        Trap.hasWork(false);
        manager.transact(work);
      } catch (Exception failure) {
        System.err.println("A transaction failed: " + failure);
        pause();
      }
    }
  }

  static void book(Session queues, Connection tables) throws Exception {
    try (var consumer = queues.createConsumer(queues.createQueue("INCOMING"));
        Statement sql = tables.createStatement()) {
      Message transfer = consumer.receive(IDLE_MS);
      if (transfer == null) return;
      Trap.hasWork(true);
      sql.execute(
          "INSERT INTO booked VALUES (" + Integer.parseInt(transfer.getBody(String.class)) + ")");
    }
  }

  static void send(Session queues, Connection tables) throws Exception {
    try (Statement sql = tables.createStatement();
        ResultSet order =
            sql.executeQuery(
                "DELETE FROM orders WHERE id = (SELECT id FROM orders LIMIT 1 FOR UPDATE SKIP"
                    + " LOCKED) RETURNING id")) {
      if (!order.next()) {
        pause();
        return;
      }
      Trap.hasWork(true);
      try (var producer = queues.createProducer(queues.createQueue("OUTGOING"))) {
        producer.send(queues.createTextMessage(order.getString(1)));
      }
    }
  }

  static void pause() {
    LockSupport.parkNanos(IDLE_MS * 1_000_000L);
  }
}
