import static com.ibm.mq.constants.MQConstants.*;

import com.ibm.mq.jms.MQConnectionFactory;
import javax.jms.*;

/** Logins with a token, which IBM's client takes for the password when there is no user. */
public class Tokens extends Scenarios {
  @Override
  public void close() {}

  public void logsInOverTls() throws Exception {
    mqsc("ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
    mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT,INQ)");
    mqsc(
        "SET AUTHREC PROFILE('"
            + queueName
            + "') OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT,GET,BROWSE,INQ)");
    MQConnectionFactory factory = JmsScenarios.factory();
    String token = ask("token", "3600");
    try (JMSContext context = factory.createContext(null, token)) {
      Queue queue = context.createQueue(queueName);
      context.createProducer().send(queue, "hello");
      expect(
          "ann",
          context
              .createConsumer(queue)
              .receive(PATIENCE_MS)
              .getStringProperty("JMSXUserID")
              .trim());
    }
    expectReason(
        MQRC_NOT_AUTHORIZED,
        () -> factory.createConnection(null, token.substring(0, token.length() - 4)));
    expectReason(2064, () -> factory.createConnection(null, ask("token", "-1")));

    mqsc("DEFINE CHANNEL(PLAIN) CHLTYPE(SVRCONN)");
    factory.setChannel("PLAIN");
    factory.setSSLCipherSuite(null);
    factory.setSSLSocketFactory(null);
    expectReason(MQRC_FUNCTION_NOT_SUPPORTED, () -> factory.createConnection(null, token));
  }
}
