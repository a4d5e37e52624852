package tenace.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A private queue manager, by way of {@code tenace run}. With {@code @RegisterExtension}, a static
 * field has one for its test class, and any other field one for each test. Nothing of it outlives
 * the JVM, however that ends.
 *
 * <p>The program is the system property {@code tenace.program}, or else {@code tenace} on PATH.
 */
public final class Tenace
    implements BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback {
  private final String program = System.getProperty("tenace.program", "tenace");
  private final List<String> options = new ArrayList<>();
  private Process process;
  private Map<String, String> environment;
  // The test class or the test whose end stops it.
  private String owner;

  /** Applies this file or folder first. If one of its commands fails, so do the tests. */
  public Tenace withMqsc(String path) {
    return with("--mqsc=" + path);
  }

  /** Gives it another name than QM1. */
  public Tenace withName(String name) {
    return with("--name=" + name);
  }

  /** What {@code tenace run} gives its command. It starts the queue manager if need be. */
  public synchronized Map<String, String> environment() {
    if (process == null) {
      start();
    }
    return environment;
  }

  /** The queue manager's name. */
  public String name() {
    return environment().get("TENACE_QMGR");
  }

  /** The address that it listens on. */
  public String host() {
    return environment().get("TENACE_HOST");
  }

  /** Its port, which stays the same over a crash. */
  public int port() {
    return Integer.parseInt(environment().get("TENACE_PORT"));
  }

  /** The host and port as IBM's client takes them. */
  public String connName() {
    return host() + "(" + port() + ")";
  }

  /** The channel for applications. */
  public String channel() {
    return environment().get("TENACE_CHANNEL");
  }

  /** A user who may use every queue and topic. */
  public String user() {
    return environment().get("TENACE_USER");
  }

  /** That user's password. */
  public String password() {
    return environment().get("TENACE_PASSWORD");
  }

  /** Runs MQSC commands, and returns their output. It throws if one fails. */
  public String mqsc(String commands) {
    return run(commands, "runmqsc", name());
  }

  /** Kills it, and returns when it serves again. */
  public Purge crash() {
    return new Purge(run("", "crash", "--json"));
  }

  /** Kills it, and leaves it down until {@link #restart}. */
  public Purge crashAndStayDown() {
    return new Purge(run("", "crash", "--json", "--stay-down"));
  }

  /** Stops it cleanly if it runs, and starts it. */
  public Purge restart() {
    return new Purge(run("", "restart", "--json"));
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    beforeEach(context);
  }

  @Override
  public void afterAll(ExtensionContext context) throws InterruptedException {
    afterEach(context);
  }

  @Override
  public synchronized void beforeEach(ExtensionContext context) {
    environment();
    if (owner == null) {
      owner = context.getUniqueId();
    }
  }

  @Override
  public synchronized void afterEach(ExtensionContext context) throws InterruptedException {
    if (context.getUniqueId().equals(owner)) {
      process.destroy();
      process.waitFor();
      process = null;
      owner = null;
    }
  }

  private synchronized Tenace with(String option) {
    if (process != null) {
      throw new IllegalStateException(
          "It runs already. Give " + option + " where its field is declared.");
    }
    options.add(option);
    return this;
  }

  private ProcessBuilder command(List<String> words) {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(words);
    return new ProcessBuilder(command);
  }

  private void start() {
    ProcessBuilder builder = command(List.of("run"));
    builder.command().addAll(options);
    try {
      Process started = builder.start();
      String line =
          new BufferedReader(new InputStreamReader(started.getInputStream(), UTF_8)).readLine();
      if (line == null) {
        throw new IllegalStateException(new String(started.getErrorStream().readAllBytes(), UTF_8));
      }
      Map<String, String> variables = new HashMap<>();
      new JSONObject(line).toMap().forEach((name, value) -> variables.put(name, (String) value));
      environment = Map.copyOf(variables);
      process = started;
    } catch (IOException cause) {
      throw new IllegalStateException(
          "Cannot run " + program + ". Put it on PATH, or set the property tenace.program.", cause);
    }
  }

  private String run(String input, String... words) {
    ProcessBuilder builder = command(List.of(words)).redirectErrorStream(true);
    builder.environment().putAll(environment());
    try {
      Process command = builder.start();
      // On a thread of its own, since the output of a long script fills its pipe meanwhile.
      new Thread(() -> feed(command, input)).start();
      String output = new String(command.getInputStream().readAllBytes(), UTF_8);
      if (command.waitFor() != 0) {
        throw new IllegalStateException(output);
      }
      return output;
    } catch (IOException | InterruptedException cause) {
      throw new IllegalStateException("Cannot run " + builder.command(), cause);
    }
  }

  private static void feed(Process command, String input) {
    try (OutputStream stream = command.getOutputStream()) {
      stream.write(input.getBytes(UTF_8));
    } catch (IOException expected) {
      // It has ended, and its output says why.
    }
  }
}
