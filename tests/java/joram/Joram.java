import com.ibm.mq.jms.*;
import com.ibm.msg.client.wmq.WMQConstants;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import javax.jms.JMSException;
import javax.naming.Context;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.objectweb.jtests.jms.admin.Admin;

/**
 * Runs JORAM's JMS conformance tests, and administers for them. It talks to test_java.py as
 * Scenarios does.
 */
public class Joram implements Admin {
  private static final BufferedReader answers =
      new BufferedReader(new InputStreamReader(System.in));
  private static final Map<String, Object> bound = new HashMap<>();
  private static int port;

  interface Maker {
    Object make() throws JMSException;
  }

  /** The arguments are the port and the classes. */
  public static void main(String[] args) throws Exception {
    port = Integer.parseInt(args[0]);
    JUnitCore junit = new JUnitCore();
    junit.addListener(
        new RunListener() {
          @Override
          public void testStarted(Description test) {
            ask("passed", name(test));
          }

          @Override
          public void testFailure(Failure failure) {
            System.err.println(failure.getTrimmedTrace());
            ask(
                "failed",
                name(failure.getDescription())
                    + " "
                    + failure.getException().toString().replace('\n', ' '));
          }
        });
    for (int i = 1; i < args.length; i++) junit.run(Class.forName(args[i]));
    System.exit(0);
  }

  private static String name(Description test) {
    return test.getTestClass().getSimpleName() + "." + test.getMethodName();
  }

  private static void ask(String verb, String argument) {
    System.out.println("? " + verb + " " + argument);
    try {
      answers.readLine();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void bind(String name, Maker maker) {
    try {
      bound.put(name, maker.make());
    } catch (JMSException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static void bindFactory(String name, MQConnectionFactory factory) {
    bind(
        name,
        () -> {
          factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
          factory.setConnectionNameList("127.0.0.1(" + port + ")");
          factory.setChannel("APP");
          factory.setQueueManager("QM1");
          return factory;
        });
  }

  public String getName() {
    return "Tenace";
  }

  /** The tests only look names up in it, and close it. */
  public Context createContext() {
    return (Context)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Context.class},
            (context, method, args) ->
                method.getName().equals("lookup") ? bound.get(args[0]) : null);
  }

  public void createConnectionFactory(String name) {
    bindFactory(name, new MQConnectionFactory());
  }

  public void createQueueConnectionFactory(String name) {
    bindFactory(name, new MQQueueConnectionFactory());
  }

  public void createTopicConnectionFactory(String name) {
    bindFactory(name, new MQTopicConnectionFactory());
  }

  public void createQueue(String name) {
    ask("mqsc", "DEFINE QLOCAL('" + name + "')");
    bind(name, () -> new MQQueue("QM1", name)); // As a received JMSReplyTo names it.
  }

  public void createTopic(String name) {
    bind(name, () -> new MQTopic(name));
  }

  public void deleteQueue(String name) {
    ask("mqsc", "DELETE QLOCAL('" + name + "') PURGE");
  }

  public void deleteTopic(String name) {}

  public void deleteConnectionFactory(String name) {}

  public void deleteQueueConnectionFactory(String name) {}

  public void deleteTopicConnectionFactory(String name) {}

  public void startServer() {}

  public void stopServer() {}

  public void start() {}

  public void stop() {}
}
