import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.List;
import javax.sql.XADataSource;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** Narayana with its recovery manager in this process. Its log is in the current folder. */
final class Narayana implements Transfers.Manager, XAResourceRecoveryHelper {
  private final XAConnectionFactory queueFactory;
  private final XADataSource tableSource;
  private final TransactionManager manager;
  private final ThreadLocal<Links> links = ThreadLocal.withInitial(Links::new);
  private final Links recoveryLinks = new Links();

  /** A connection to each resource. */
  private final class Links {
    XAConnection queues;
    XASession session;
    javax.sql.XAConnection tables;

    List<XAResource> resources() throws JMSException, SQLException {
      if (queues == null) {
        queues = queueFactory.createXAConnection();
        session = queues.createXASession();
        queues.start();
        tables = tableSource.getXAConnection();
      }
      return List.of(session.getXAResource(), tables.getXAResource());
    }

    void drop() {
      for (AutoCloseable link :
          new AutoCloseable[] {queues, tables == null ? null : tables::close}) {
        try {
          if (link != null) link.close();
        } catch (Exception broken) {
          // Its server was killed.
        }
      }
      queues = null;
      tables = null;
    }
  }

  Narayana(XAConnectionFactory queues, XADataSource tables) {
    queueFactory = queues;
    tableSource = tables;
    Trap.mendsCode =
        true; // Or it takes the commit for a heuristic outcome, and leaves the branch to an
    // operator.
    // Nothing else shares the log, so no socket is needed to tell processes apart or to ask them.
    arjPropertyManager
        .getCoreEnvironmentBean()
        .setProcessImplementationClassName("com.arjuna.ats.internal.arjuna.utils.UuidProcessId");
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    arjPropertyManager.getCoordinatorEnvironmentBean().setDefaultTimeout(Transfers.TIMEOUT_S);
    recoveryPropertyManager.getRecoveryEnvironmentBean().setPeriodicRecoveryPeriod(1);
    recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);
    jtaPropertyManager.getJTAEnvironmentBean().setOrphanSafetyInterval(Transfers.TIMEOUT_S * 1000);
    RecoveryManager.manager();
    XARecoveryModule.getRegisteredXARecoveryModule().addXAResourceRecoveryHelper(this);
    manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
  }

  @Override
  public void transact(Transfers.Work work) throws Exception {
    Links own = links.get();
    try {
      List<XAResource> resources = own.resources();
      java.sql.Connection tables = own.tables.getConnection();
      manager.begin();
      for (XAResource resource : resources) {
        if (!manager.getTransaction().enlistResource(resource))
          throw new XAException("not enlisted");
      }
      work.run(own.session, tables);
      manager.commit();
    } catch (Exception failure) {
      try {
        if (manager.getTransaction() != null) manager.rollback();
      } finally {
        own.drop();
      }
      throw failure;
    }
  }

  @Override
  public boolean initialise(String parameters) {
    return true;
  }

  @Override
  public XAResource[] getXAResources() throws Exception {
    try {
      List<XAResource> resources = recoveryLinks.resources();
      for (XAResource resource : resources)
        resource.recover(XAResource.TMSTARTRSCAN); // Is it still there?
      return resources.toArray(XAResource[]::new);
    } catch (Exception failure) {
      recoveryLinks.drop();
      throw failure;
    }
  }
}
