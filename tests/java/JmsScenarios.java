import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.msg.client.wmq.WMQConstants;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.*;

/**
 * What the JMS scenarios share: a started connection with one session that acknowledges by itself.
 */
abstract class JmsScenarios extends Scenarios {
  final List<Connection> connections = new ArrayList<>();
  final Connection connection = connect(factory());
  final Session session = connection.createSession();

  interface Handler {
    void handle(Message message) throws Exception;
  }

  JmsScenarios() throws JMSException {}

  @Override
  public void close() {
    for (Connection opened : connections) {
      try {
        opened.close();
      } catch (JMSException broken) {
        // Some scenarios kill the queue manager.
      }
    }
  }

  static MQConnectionFactory factory() throws JMSException {
    return aim(new MQConnectionFactory());
  }

  static <T extends MQConnectionFactory> T aim(T factory) throws JMSException {
    factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
    factory.setHostName("127.0.0.1");
    factory.setPort(port);
    factory.setChannel(CHANNEL);
    factory.setQueueManager("QM1");
    if (tlsSockets != null) {
      factory.setSSLSocketFactory(tlsSockets);
      factory.setSSLCipherSuite("*TLS12ORHIGHER");
    }
    return factory;
  }

  /** With SHARECNV(0) the client asserts the user that the application names, and not its own. */
  static MQConnectionFactory factoryFor(String channel, String attributes) throws JMSException {
    mqsc(
        "DEFINE CHANNEL(%s) CHLTYPE(SVRCONN) REPLACE MCAUSER('%s') %s"
            .formatted(channel, System.getProperty("user.name"), attributes));
    MQConnectionFactory factory = factory();
    factory.setChannel(channel);
    factory.setPollingInterval(50);
    return factory;
  }

  Connection connect(ConnectionFactory factory) throws JMSException {
    Connection opened = factory.createConnection("app", "a password of some length");
    connections.add(opened);
    opened.start();
    return opened;
  }

  Queue queue() throws JMSException {
    return session.createQueue(queueName);
  }

  void send(Destination destination, String... texts) throws JMSException {
    try (MessageProducer producer = session.createProducer(destination)) {
      for (String text : texts) producer.send(session.createTextMessage(text));
    }
  }

  static String text(Message message) throws JMSException {
    return message == null ? null : ((TextMessage) message).getText();
  }

  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Message message; (message = consumer.receiveNoWait()) != null; ) texts.add(text(message));
    return texts;
  }

  static MessageListener listener(Handler handler) {
    return message -> {
      try {
        handler.handle(message);
      } catch (Exception failure) {
        throw new java.lang.IllegalStateException(failure);
      }
    };
  }

  static BlockingQueue<String> listen(MessageConsumer consumer) throws JMSException {
    BlockingQueue<String> texts = new LinkedBlockingQueue<>();
    consumer.setMessageListener(listener(message -> texts.add(text(message))));
    return texts;
  }
}
