import javax.jms.*;

/** Sends a message of each kind to Q, at the port that is given, for the console to show. */
public class ConsoleMessages {
  public static void main(String[] args) throws Exception {
    Scenarios.port = Integer.parseInt(args[0]);
    try (JMSContext context = JmsScenarios.factory().createContext()) {
      Queue queue = context.createQueue("Q");
      context
          .createProducer()
          .setProperty("urgent", true)
          .setProperty("branch", "Zürich")
          .setJMSCorrelationID("an order whose number is too long for the descriptor")
          .send(queue, "{\"order\":12345678901234567890,\"lines\":[]}");
      context
          .createProducer()
          .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
          .send(queue, "<a><b>Grüße</b><c/></a>");
      context.createProducer().send(queue, new byte[] {0, 1, 2, (byte) 255});
      context.createProducer().send(queue, java.util.Map.<String, Object>of("amount", 42));
      context
          .createProducer()
          .send(context.createQueue("queue:///Q?CCSID=37&targetClient=1"), "FROM THE MAINFRAME");
    }
  }
}
