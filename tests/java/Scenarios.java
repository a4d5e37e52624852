import com.ibm.mq.MQException;
import com.ibm.mq.jmqi.JmqiException;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * Runs the public methods of a subclass against a queue manager, each with an empty queue of its
 * own. tests/system/test_java.py starts it, and does what it asks for on standard output.
 */
public abstract class Scenarios implements AutoCloseable {
  static final int PATIENCE_MS = 60_000;
  static final String CHANNEL = "APP";
  static int port;
  static SSLSocketFactory tlsSockets; // Null unless the channel has TLS.
  private static final BufferedReader answers =
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

  String queueName;

  interface Action {
    void run() throws Exception;
  }

  /**
   * The arguments are the port, the class, and a pattern for the names of the methods to run. A
   * fourth asks for TLS.
   */
  public static void main(String[] args) throws Exception {
    port = Integer.parseInt(args[0]);
    if (args.length > 3) tlsSockets = trusting(ask("secure_channel", CHANNEL));
    Class<?> type = Class.forName(args[1]);
    Method[] methods = type.getDeclaredMethods();
    Arrays.sort(methods, Comparator.comparing(Method::getName));
    for (Method method : methods) {
      if (!Modifier.isPublic(method.getModifiers()) || !method.getName().matches(args[2])) continue;
      if (method.getName().equals("close")) continue;
      ask("begin", method.getName());
      try (Scenarios scenarios = (Scenarios) type.getDeclaredConstructor().newInstance()) {
        scenarios.queueName = define(method.getName(), "");
        method.invoke(scenarios);
        ask("passed", method.getName());
      } catch (Exception failure) {
        (failure instanceof InvocationTargetException ? failure.getCause() : failure)
            .printStackTrace();
        ask("failed", method.getName());
      }
    }
    System.exit(0);
  }

  static SSLSocketFactory trusting(String certificateFile) throws Exception {
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null);
    try (var authority = new FileInputStream(certificateFile)) {
      trusted.setCertificateEntry(
          "authority", CertificateFactory.getInstance("X.509").generateCertificate(authority));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return tls.getSocketFactory();
  }

  static synchronized String ask(String verb, String argument) {
    System.out.println("? " + verb + " " + argument);
    try {
      return answers.readLine();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static String mqsc(String command) {
    return ask("mqsc", command);
  }

  static String define(String queue, String attributes) {
    mqsc("DEFINE QLOCAL('" + queue + "') MAXDEPTH(50000) REPLACE " + attributes);
    return queue;
  }

  static int depth(String queue) {
    return Integer.parseInt(ask("depth", queue));
  }

  /** SIGKILL, then a start. */
  static void crash() {
    ask("crash", "");
  }

  static void check(boolean condition, String what) {
    if (!condition) throw new AssertionError(what);
  }

  static void expect(Object expected, Object actual) {
    check(Objects.deepEquals(expected, actual), "expected " + expected + " but got " + actual);
  }

  static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
    return Objects.requireNonNull(
        queue.poll(PATIENCE_MS, TimeUnit.MILLISECONDS), "nothing came in time");
  }

  static int reasonOf(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof MQException mq) return mq.reasonCode;
      if (cause instanceof JmqiException jmqi) return jmqi.getReason();
    }
    throw new AssertionError("a failure has no reason code", failure);
  }

  static void expectReason(int reason, Action action) {
    try {
      action.run();
    } catch (Exception failure) {
      if (reasonOf(failure) == reason) return;
      throw new AssertionError("expected reason " + reason, failure);
    }
    throw new AssertionError("nothing failed; expected reason " + reason);
  }

  static byte[] pattern(int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) bytes[i] = (byte) (i % 251);
    return bytes;
  }
}
