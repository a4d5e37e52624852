import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.Semaphore;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Stands between a transaction manager and a resource, and holds a transfer at one step of its
 * commit, so that the test can kill something just there. "STEP N" on standard input sets it for
 * the Nth transfer to come by. It then prints "held", and waits for "go". It also prints each
 * branch that recovery finishes, and each failure to finish one.
 */
final class Trap implements XAResource {
  private static final ThreadLocal<Boolean> working = ThreadLocal.withInitial(() -> false);
  private static final Semaphore released = new Semaphore(0);
  private static String armedStep = "";
  private static int passesLeft;
  static boolean mendsCode;

  private final XAResource target;
  private final String name;
  private volatile boolean started;

  private Trap(XAResource target, String name) {
    this.target = target;
    this.name = name;
  }

  /**
   * Puts a trap on each resource that comes from `target`, by way of its connections and sessions.
   */
  static <T> T watch(Class<T> type, Object target, String name) {
    if (type == XAResource.class) return type.cast(new Trap((XAResource) target, name));
    InvocationHandler handler =
        (proxy, method, args) -> {
          if (method.getName().equals("equals")) return proxy == args[0];
          try {
            Object result = method.invoke(target, args);
            Class<?> kind = method.getReturnType();
            return kind.getSimpleName().startsWith("XA") ? watch(kind, result, name) : result;
          } catch (InvocationTargetException failure) {
            throw failure.getCause();
          }
        };
    return type.cast(
        Proxy.newProxyInstance(Trap.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** A transaction that found no transfer is never held. */
  static void hasWork(boolean found) {
    working.set(found);
  }

  static void obey() throws IOException {
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
    for (String order; (order = orders.readLine()) != null; ) {
      if (order.equals("go")) released.release();
      else arm(order.split(" "));
    }
  }

  private static synchronized void arm(String[] words) {
    armedStep = words[0];
    passesLeft = Integer.parseInt(words[1]);
    System.out.println("armed");
  }

  private static synchronized boolean springs(String step) {
    return step.equals(armedStep) && --passesLeft == 0;
  }

  private static void pass(String step) {
    if (!working.get() || !springs(step)) return;
    System.out.println("held");
    released.acquireUninterruptibly();
  }

  private interface Call {
    void run() throws XAException;
  }

  private void finish(String verb, Call call) throws XAException {
    try {
      call.run();
    } catch (XAException failure) {
      System.out.println("saw " + name + " " + verb + " fail with " + failure.errorCode);
      // IBM's client says this by itself after a call has failed on a broken socket: see
      // docs/transactions.md.
      boolean isOnlyBroken = name.equals("queue") && failure.errorCode == XAException.XAER_RMERR;
      throw isOnlyBroken && mendsCode ? new XAException(XAException.XAER_RMFAIL) : failure;
    }
    if (!started) System.out.println("saw " + name + " " + verb + " by recovery");
  }

  public void start(Xid xid, int flags) throws XAException {
    target.start(xid, flags);
    started = true;
  }

  public void end(Xid xid, int flags) throws XAException {
    pass("before-" + name + "-end");
    target.end(xid, flags);
  }

  public int prepare(Xid xid) throws XAException {
    pass("before-" + name + "-prepare");
    int vote = target.prepare(xid);
    pass("after-" + name + "-prepare");
    return vote;
  }

  public void commit(Xid xid, boolean onePhase) throws XAException {
    pass("before-" + name + "-commit");
    finish("commit", () -> target.commit(xid, onePhase));
    pass("after-" + name + "-commit");
  }

  public void rollback(Xid xid) throws XAException {
    finish("rollback", () -> target.rollback(xid));
  }

  public void forget(Xid xid) throws XAException {
    target.forget(xid);
  }

  public Xid[] recover(int flags) throws XAException {
    return target.recover(flags);
  }

  public boolean isSameRM(XAResource other) throws XAException {
    return other instanceof Trap trap && target.isSameRM(trap.target);
  }

  public int getTransactionTimeout() throws XAException {
    return target.getTransactionTimeout();
  }

  public boolean setTransactionTimeout(int seconds) throws XAException {
    return target.setTransactionTimeout(seconds);
  }
}
