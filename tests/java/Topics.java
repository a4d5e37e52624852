import com.ibm.mq.jms.MQConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import javax.jms.*;

public class Topics extends JmsScenarios {
  Topics() throws JMSException {}

  private Session identified(String clientId) throws JMSException {
    MQConnectionFactory factory = factory();
    factory.setClientID(clientId);
    return connect(factory).createSession();
  }

  public void reachEverySubscriberThatMatches() throws Exception {
    Topic topic = session.createTopic("rates/eur");
    MessageConsumer plain = session.createConsumer(topic);
    MessageConsumer selective = session.createConsumer(topic, "JMSPriority > 8");
    BlockingQueue<String> wild =
        listen(connection.createSession().createConsumer(session.createTopic("rates/#")));
    send(topic, "1.08");
    Message message = plain.receive(PATIENCE_MS);
    expect("1.08", text(message));
    expect("topic://rates/eur", ((Topic) message.getJMSDestination()).getTopicName());
    expect("1.08", next(wild));
    expect(null, selective.receiveNoWait());
  }

  public void keepMessagesForADurableSubscriber() throws Exception {
    Topic topic = session.createTopic("ledger");
    identified("audit").createDurableSubscriber(topic, "all");
    connections.remove(connections.size() - 1).close();
    send(topic, "while away");
    crash();
    Session returned = identified("audit");
    try (MessageConsumer subscriber = returned.createDurableSubscriber(topic, "all")) {
      expect(List.of("while away"), drain(subscriber));
    }
    returned.unsubscribe("all");
    returned.createProducer(topic).send(returned.createTextMessage("for nobody"));
    expect(List.of(), drain(returned.createDurableSubscriber(topic, "all")));
  }

  public void replaceADurableSubscriptionAtAnyChange() throws Exception {
    Session subscribing = identified("painter");
    String[][] versions = {
      {"paint", "colour = 'red'"},
      {"paint", null},
      {"paint", "colour = 'blue'"},
      {"ink", "colour = 'blue'"},
      {"ink", null}
    };
    for (String[] version : versions) {
      Topic topic = session.createTopic(version[0]);
      try (MessageConsumer subscriber =
          subscribing.createDurableSubscriber(topic, "colours", version[1], false)) {
        sendColours(topic);
        List<String> wanted =
            version[1] == null ? List.of("red", "blue") : List.of(version[1].split("'")[1]);
        expect(wanted, drain(subscriber));
      }
      sendColours(topic); // These go with the old subscription.
    }
  }

  private void sendColours(Topic topic) throws JMSException {
    try (MessageProducer producer = session.createProducer(topic)) {
      for (String colour : List.of("red", "blue")) {
        Message message = session.createTextMessage(colour);
        message.setStringProperty("colour", colour);
        producer.send(message);
      }
    }
  }

  public void leaveOutAConnectionsOwnMessages() throws Exception {
    Topic topic = session.createTopic("chat");
    MessageConsumer others = session.createConsumer(topic, null, true);
    send(topic, "mine");
    Session stranger = connect(factory()).createSession();
    stranger.createProducer(topic).send(stranger.createTextMessage("theirs"));
    expect(List.of("theirs"), drain(others));
  }

  public void canBeTemporary() throws Exception {
    TemporaryTopic topic = session.createTemporaryTopic();
    MessageConsumer subscriber = session.createConsumer(topic);
    send(topic, "brief");
    expect(List.of("brief"), drain(subscriber));
  }

  public void shareOneSubscription() throws Exception {
    Topic topic = session.createTopic("work");
    Session other = connection.createSession();
    for (boolean durable : new boolean[] {true, false}) {
      List<MessageConsumer> pool = new ArrayList<>();
      for (Session member : List.of(session, other)) {
        pool.add(
            durable
                ? member.createSharedDurableConsumer(topic, "lasting")
                : member.createSharedConsumer(topic, "brief"));
      }
      send(topic, "a", "b");
      expect("a", text(pool.get(0).receive(PATIENCE_MS)));
      pool.get(0).close();
      send(topic, "c");
      expect(List.of("b", "c"), drain(pool.get(1)));
      pool.get(1).close();
    }
    session.unsubscribe("lasting");
    send(topic, "for nobody");
    expect(List.of(), drain(session.createSharedConsumer(topic, "brief")));
  }
}
