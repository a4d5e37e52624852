import static com.ibm.mq.constants.MQConstants.*;

import javax.jms.*;

public class Reports extends JmsScenarios {
  Reports() throws JMSException {}

  private Message reportOn(String text, String property, int option) throws JMSException {
    Queue replies = session.createQueue(define(queueName + ".REPLIES", ""));
    Message sent = session.createTextMessage(text);
    sent.setJMSReplyTo(replies);
    sent.setIntProperty(property, option);
    session.createProducer(queue()).send(sent);
    expect(text, text(session.createConsumer(queue()).receive(PATIENCE_MS)));
    Message report = session.createConsumer(replies).receiveNoWait();
    check(report != null, "the report cannot be read");
    expect(sent.getJMSMessageID(), report.getJMSCorrelationID());
    return report;
  }

  public void areReadWithoutData() throws Exception {
    expect(
        MQFB_COA,
        reportOn("pay", "JMS_IBM_Report_COA", MQRO_COA).getIntProperty("JMS_IBM_Feedback"));
  }

  public void areReadWithTheStartOfTheData() throws Exception {
    expect(
        "x".repeat(100), text(reportOn("x".repeat(300), "JMS_IBM_Report_COD", MQRO_COD_WITH_DATA)));
  }

  public void areReadWithAllTheData() throws Exception {
    expect(
        "x".repeat(300),
        text(reportOn("x".repeat(300), "JMS_IBM_Report_COA", MQRO_COA_WITH_FULL_DATA)));
  }
}
