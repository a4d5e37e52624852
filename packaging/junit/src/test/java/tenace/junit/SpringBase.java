package tenace.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jms.core.JmsTemplate;

@SpringBootTest(classes = SpringBase.Application.class, properties = "ibm.mq.conn-name=nowhere(1)")
abstract class SpringBase {
  @SpringBootConfiguration
  @EnableAutoConfiguration
  static class Application {}

  @RegisterExtension
  static Tenace tenace = new Tenace().withName("BANK").withMqsc("src/test/resources/queues.mqsc");

  @Autowired JmsTemplate jms;

  @Test
  void springReachesTheQueueManagerOfThisClass() {
    jms.convertAndSend("PAYMENTS", "transfer");
    assertTrue(tenace.mqsc("DISPLAY QLOCAL(PAYMENTS) CURDEPTH").contains("CURDEPTH(1)"));
    jms.convertAndSend("DEV.QUEUE.1", "another");
    assertEquals("another", jms.receiveAndConvert("DEV.QUEUE.1"));
  }
}
