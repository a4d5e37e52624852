package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tenace.junit.Tenace;

class PaymentsTest {
  @RegisterExtension static Tenace tenace = new Tenace();

  @Test
  void onlyThePaymentOutlivesTheCrash() throws JMSException {
    try (JMSContext jms = connect()) {
      Queue queue = jms.createQueue("DEV.QUEUE.1");
      jms.createProducer().setDeliveryMode(DeliveryMode.PERSISTENT).send(queue, "transfer 100");
      jms.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(queue, "enquiry");
    }
    tenace.crash();
    try (JMSContext jms = connect()) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("DEV.QUEUE.1"));
      assertEquals("transfer 100", consumer.receiveBodyNoWait(String.class));
      assertNull(consumer.receiveNoWait());
    }
  }

  private static JMSContext connect() throws JMSException {
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
    factory.setConnectionNameList(tenace.connName());
    factory.setChannel(tenace.channel());
    return factory.createContext(tenace.user(), tenace.password());
  }
}
