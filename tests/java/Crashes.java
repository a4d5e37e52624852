import static com.ibm.mq.constants.MQConstants.*;

import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.msg.client.wmq.WMQConstants;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.jms.*;

public class Crashes extends JmsScenarios {
  Crashes() throws JMSException {}

  public void onlyPersistentMessagesSurvive() throws Exception {
    define("YES", "DEFPSIST(YES)");
    define("NO", "DEFPSIST(NO)");
    mqsc("DEFINE QALIAS(YES.TO.NO) TARGET(NO) DEFPSIST(YES)");
    mqsc("DEFINE QALIAS(NO.TO.YES) TARGET(YES) DEFPSIST(NO)");
    for (String name : List.of("YES", "NO", "YES.TO.NO", "NO.TO.YES")) {
      MessageProducer producer = session.createProducer(session.createQueue(name));
      producer.send(session.createTextMessage("persistent " + name), DeliveryMode.PERSISTENT, 4, 0);
      producer.send(
          session.createTextMessage("fleeting " + name), DeliveryMode.NON_PERSISTENT, 4, 0);
      send(
          session.createQueue("queue:///" + name + "?persistence=" + WMQConstants.WMQ_PER_QDEF),
          "default " + name);
    }
    MessageProducer open =
        session.createProducer(session.createQueue("queue:///" + queueName + "?persistence=-1"));
    open.send(session.createTextMessage("before the ALTER"));
    mqsc("ALTER QLOCAL('" + queueName + "') DEFPSIST(YES)");
    open.send(session.createTextMessage("after the ALTER"));
    crash();
    Session after = connect(factory()).createSession();
    for (var survivors :
        Map.of(
                "YES",
                List.of("persistent YES", "default YES", "persistent NO.TO.YES"),
                "NO",
                List.of("persistent NO", "persistent YES.TO.NO", "default YES.TO.NO"),
                queueName,
                List.of("after the ALTER"))
            .entrySet()) {
      expect(
          survivors.getValue(), drain(after.createConsumer(after.createQueue(survivors.getKey()))));
    }
  }

  public void aConnectionReconnectsByItself() throws Exception {
    MQConnectionFactory factory = factory();
    factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT);
    Connection lasting = connect(factory);
    BlockingQueue<String> texts = listen(lasting.createSession().createConsumer(queue()));
    Session sending = lasting.createSession();
    MessageProducer producer = sending.createProducer(queue());
    crash();
    ask("put", queueName + " after");
    expect("after", next(texts));
    producer.send(sending.createTextMessage("and on"));
    expect("and on", next(texts));
    ask("end", "-i -r");
    ask("start_once_ended", "");
    ask("put", queueName + " again");
    expect("again", next(texts));
  }

  public void aControlledStopTellsApplicationsToLeave() throws Exception {
    BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
    connection.setExceptionListener(failures::add);
    listen(session.createConsumer(queue()));
    ask("end", "-c");
    expect(MQRC_CONNECTION_QUIESCING, reasonOf(next(failures)));
    connection.close();
    ask("start_once_ended", "");
  }

  public void heartbeatsKeepAnIdleConnectionAndFindADeadOne() throws Exception {
    mqsc("DEFINE CHANNEL(BEATING) CHLTYPE(SVRCONN) HBINT(2)");
    MQConnectionFactory factory = factory();
    factory.setChannel("BEATING");
    factory.setPort(Integer.parseInt(ask("relay", "")));
    Connection idle = connect(factory);
    BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
    idle.setExceptionListener(failures::add);
    BlockingQueue<String> texts = listen(idle.createSession().createConsumer(queue()));
    ask("await_heartbeats", "6");
    send(queue(), "still there");
    expect("still there", next(texts));
    ask("freeze_relay", "");
    expect(MQRC_CONNECTION_BROKEN, reasonOf(next(failures)));
  }
}
