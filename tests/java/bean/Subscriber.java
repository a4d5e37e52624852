import javax.ejb.ActivationConfigProperty;
import javax.ejb.MessageDriven;
import javax.jms.MessageListener;

/** The same work, for the transfers of a durable subscription. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "connectionNameList",
          propertyValue = "${queues.address}"),
      @ActivationConfigProperty(propertyName = "channel", propertyValue = "APP"),
      @ActivationConfigProperty(propertyName = "queueManager", propertyValue = "QM1"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "javax.jms.Topic"),
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "bank/transfers"),
      @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
      @ActivationConfigProperty(propertyName = "clientId", propertyValue = "bank"),
      @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "books"),
      @ActivationConfigProperty(propertyName = "maxPoolDepth", propertyValue = "2")
    })
public class Subscriber extends Bookkeeper implements MessageListener {}
