import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import org.glassfish.embeddable.*;

/**
 * Payara, from the domain.xml in the current folder. Each line of input is an asadmin command, with
 * tabs in it.
 */
public class ApplicationServer {
  public static void main(String[] args) throws Exception {
    GlassFishProperties settings = new GlassFishProperties();
    settings.setConfigFileURI(new File("domain.xml").toURI().toString());
    GlassFish server = GlassFishRuntime.bootstrap().newGlassFish(settings);
    server.start();
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = commands.readLine()) != null; ) {
      String[] words = line.split("\t", 2);
      CommandResult result = server.getCommandRunner().run(words[0], words[1].split("\t"));
      System.out.println(
          "? " + result.getExitStatus() + " " + result.getOutput().replace('\n', ' '));
    }
    System.exit(0);
  }
}
