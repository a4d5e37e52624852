import com.atomikos.icatch.jta.UserTransactionManager;
import com.atomikos.jdbc.AtomikosDataSourceBean;
import com.atomikos.jms.AtomikosConnectionFactoryBean;
import jakarta.jms.XAConnectionFactory;
import javax.sql.XADataSource;

/**
 * Atomikos with its own pools, which enlist and recover their resources. Its log is in the current
 * folder.
 */
final class Atomikos implements Transfers.Manager {
  private final UserTransactionManager manager = new UserTransactionManager();
  private final AtomikosConnectionFactoryBean queuePool = new AtomikosConnectionFactoryBean();
  private final AtomikosDataSourceBean tablePool = new AtomikosDataSourceBean();

  Atomikos(XAConnectionFactory queues, XADataSource tables) throws Exception {
    System.setProperty("com.atomikos.icatch.registered", "true");
    System.setProperty("com.atomikos.icatch.tm_unique_name", "transfers");
    // Only shorter waits than the defaults, which leave a branch in doubt for five minutes.
    System.setProperty("com.atomikos.icatch.max_timeout", Transfers.TIMEOUT_S + "000");
    System.setProperty("com.atomikos.icatch.recovery_delay", "1000");
    System.setProperty("com.atomikos.icatch.oltp_retry_interval", "200");
    queuePool.setUniqueResourceName("queues");
    queuePool.setXaConnectionFactory(queues);
    queuePool.setMaxPoolSize(2 * Transfers.THREADS_EACH_WAY);
    queuePool.setBorrowConnectionTimeout(1);
    queuePool.init();
    tablePool.setUniqueResourceName("tables");
    tablePool.setXaDataSource(tables);
    tablePool.setMaxPoolSize(2 * Transfers.THREADS_EACH_WAY);
    tablePool.setBorrowConnectionTimeout(1);
    tablePool.init();
    manager.init();
  }

  @Override
  public void transact(Transfers.Work work) throws Exception {
    manager.begin();
    try (var queues = queuePool.createConnection();
        var session = queues.createSession(true, 0);
        var tables = tablePool.getConnection()) {
      queues.start();
      work.run(session, tables);
    } catch (Exception failure) {
      manager.rollback();
      throw failure;
    }
    manager.commit();
  }
}
