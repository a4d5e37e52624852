package tenace.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TenaceTest {
  private static final List<Path> HOMES = new ArrayList<>();

  @RegisterExtension Tenace tenace = new Tenace();

  @AfterAll
  static void nothingIsLeft() {
    HOMES.forEach(home -> assertFalse(Files.exists(home)));
  }

  @RepeatedTest(2)
  void eachTestHasItsOwn() {
    HOMES.add(Path.of(tenace.environment().get("TENACE_HOME")));
    tenace.mqsc("DEFINE QLOCAL(MINE)");
    Exception again = assertThrows(Exception.class, () -> tenace.mqsc("DEFINE QLOCAL(MINE)"));
    assertTrue(again.getMessage().contains("AMQ8150"));
  }

  @Test
  void crashNamesWhatItPurged() throws JMSException {
    MQConnectionFactory factory = new MQConnectionFactory();
    factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
    factory.setConnectionNameList(tenace.connName());
    factory.setChannel(tenace.channel());
    factory.setClientID("bank");
    Message enquiry;
    try (JMSContext jms = factory.createContext(tenace.user(), tenace.password())) {
      enquiry = jms.createTextMessage("enquiry");
      jms.createProducer()
          .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
          .send(jms.createQueue("DEV.QUEUE.1"), enquiry);
      jms.createTemporaryQueue();
      jms.createDurableConsumer(jms.createTopic("any/topic"), "kept");
    }
    Purge.Message purged = tenace.crashAndStayDown().messages().get(0);
    assertEquals(
        List.of("DEV.QUEUE.1", enquiry.getJMSMessageID(), "enquiry"),
        List.of(purged.queue(), purged.messageId(), purged.text()));
    assertThrows(IllegalStateException.class, () -> tenace.mqsc("DISPLAY QMGR"));
    assertEquals(List.of(), tenace.restart().messages());
  }

  @Test
  void failureToStartSaysWhy() {
    Exception failure = assertThrows(Exception.class, new Tenace().withMqsc("absent.mqsc")::port);
    assertTrue(failure.getMessage().contains("absent.mqsc"));
  }
}
