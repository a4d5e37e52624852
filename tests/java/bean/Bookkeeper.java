import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.annotation.Resource;
import javax.ejb.ActivationConfigProperty;
import javax.ejb.EJBException;
import javax.ejb.MessageDriven;
import javax.ejb.MessageDrivenContext;
import javax.jms.*;
import javax.sql.DataSource;

/** Books each transfer in a table and sends a receipt, in the container's transaction. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "connectionNameList",
          propertyValue = "${queues.address}"),
      @ActivationConfigProperty(propertyName = "channel", propertyValue = "APP"),
      @ActivationConfigProperty(propertyName = "queueManager", propertyValue = "QM1"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "javax.jms.Queue"),
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "INCOMING"),
      @ActivationConfigProperty(propertyName = "maxPoolDepth", propertyValue = "4")
    })
public class Bookkeeper implements MessageListener {
  @Resource MessageDrivenContext container;

  @Resource(lookup = "jms/queues")
  ConnectionFactory queues;

  @Resource(lookup = "jdbc/tables")
  DataSource tables;

  /** After all its work, it rolls back every tenth transfer once, and a negative one always. */
  @Override
  public void onMessage(Message message) {
    try (JMSContext jms = queues.createContext();
        Connection database = tables.getConnection();
        Statement sql = database.createStatement()) {
      int transfer = Integer.parseInt(message.getBody(String.class));
      sql.execute("INSERT INTO booked VALUES (" + transfer + ")");
      jms.createProducer().send(jms.createQueue("OUTGOING"), Integer.toString(transfer));
      if (transfer < 0 || transfer % 10 == 0 && !message.getJMSRedelivered())
        container.setRollbackOnly();
    } catch (JMSException | SQLException failure) {
      throw new EJBException(failure);
    }
  }
}
