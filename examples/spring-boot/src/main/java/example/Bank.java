package example;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;

/**
 * Sends a transfer, waits for its receipt, and asks for the balance. Nothing here is specific to
 * Tenace.
 */
@SpringBootApplication
public class Bank {
  private static final String TRANSFERS = "DEV.QUEUE.1";
  private static final String RECEIPTS = "DEV.QUEUE.2";
  private static final String ENQUIRIES = "DEV.QUEUE.3";

  private volatile int balance;

  public static void main(String[] args) throws JMSException {
    try (var application = SpringApplication.run(Bank.class, args)) {
      JmsTemplate jms = application.getBean(JmsTemplate.class);
      jms.convertAndSend(TRANSFERS, "250");
      System.out.println("Receipt: " + jms.receiveAndConvert(RECEIPTS));
      Message answer =
          jms.sendAndReceive(ENQUIRIES, session -> session.createTextMessage("balance?"));
      System.out.println("Balance: " + answer.getBody(String.class));
    }
  }

  @JmsListener(destination = TRANSFERS)
  @SendTo(RECEIPTS)
  String book(String amount) {
    balance += Integer.parseInt(amount);
    return "booked " + amount;
  }

  @JmsListener(destination = ENQUIRIES)
  String tellBalance(String question) {
    return Integer.toString(balance);
  }
}
