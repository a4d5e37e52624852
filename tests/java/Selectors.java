import com.ibm.mq.constants.CMQC;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.jms.*;

/** Whatever JMS shows of a message selects that message. */
public class Selectors extends JmsScenarios {
  public Selectors() throws JMSException {}

  private Message first(String selector) throws JMSException {
    try (QueueBrowser browser = session.createBrowser(queue(), selector)) {
      Enumeration<?> found = browser.getEnumeration();
      return found.hasMoreElements() ? (Message) found.nextElement() : null;
    }
  }

  private void expectEachFieldToSelect() throws JMSException {
    Message message = first(null);
    Map<String, Object> shown = new LinkedHashMap<>();
    shown.put("JMSMessageID", message.getJMSMessageID());
    shown.put("JMSCorrelationID", message.getJMSCorrelationID());
    shown.put("JMSTimestamp", message.getJMSTimestamp());
    shown.put("JMSExpiration", message.getJMSExpiration());
    shown.put("JMSPriority", message.getJMSPriority());
    shown.put("JMSType", message.getJMSType());
    shown.put("JMSRedelivered", message.getJMSRedelivered());
    shown.put(
        "JMSDeliveryMode",
        message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT ? "PERSISTENT" : "NON_PERSISTENT");
    for (Object name : Collections.list((Enumeration<?>) message.getPropertyNames())) {
      shown.put((String) name, message.getObjectProperty((String) name));
    }
    List<String> missed = new ArrayList<>();
    for (Map.Entry<String, Object> field : shown.entrySet()) {
      Object value = field.getValue();
      String literal =
          value instanceof String
              ? "'" + value + "'"
              : value instanceof Float ? value + "f" : "" + value;
      String selector = field.getKey() + (value == null ? " IS NULL" : " = " + literal);
      if (first(selector) == null) missed.add(selector);
    }
    expect(List.of(), missed);
  }

  public void aMessageFromJms() throws JMSException {
    Message message = session.createTextMessage("pay");
    message.setJMSType("order");
    message.setJMSCorrelationID("batch 7");
    message.setJMSReplyTo(session.createQueue(define("REPLIES", "")));
    message.setFloatProperty("rate", 1.1f);
    message.setStringProperty("JMSXGroupID", "group");
    message.setIntProperty("JMSXGroupSeq", 2);
    message.setBooleanProperty("JMS_IBM_Last_Msg_In_Group", true);
    message.setIntProperty("JMS_IBM_Report_COD", CMQC.MQRO_COD_WITH_DATA);
    message.setIntProperty("JMS_IBM_Report_Discard_Msg", CMQC.MQRO_DISCARD_MSG);
    message.setIntProperty("JMS_IBM_Character_Set", 37);
    session.createProducer(queue()).send(message, DeliveryMode.NON_PERSISTENT, 7, 600_000);
    expectEachFieldToSelect();
  }

  public void aMessageFromTheMqi() throws JMSException {
    ask("put", queueName + " pay");
    expectEachFieldToSelect();
  }

  public void aMessageThatWasBackedOut() throws JMSException {
    send(queue(), "pay");
    try (Session transacted = connection.createSession(Session.SESSION_TRANSACTED)) {
      check(transacted.createConsumer(queue()).receive(PATIENCE_MS) != null, "nothing came");
      transacted.rollback();
    }
    expectEachFieldToSelect();
  }
}
