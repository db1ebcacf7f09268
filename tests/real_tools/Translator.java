import java.io.BufferedReader;
import java.io.InputStreamReader;
import javax.swing.SwingUtilities;
import org.omegat.Main;
import org.omegat.core.Core;
import org.omegat.core.machinetranslators.ApertiumTranslate;
import org.omegat.util.OStrings;

/**
 * Opens a project in OmegaT's window, corrects its first segment, saves, and goes to the second.
 *
 * OmegaT 3.6 has no preference for Apertium's address, so its connector's fields are set here.
 * Arguments: the server, its key, the correction, the config, the project.
 */
public class Translator extends ApertiumTranslate {
    public static void main(String[] arguments) throws Exception {
        GT_URL = arguments[0] + "translate?q=";
        GT_URL2 = GT_URL2.replaceFirst("key=.*", "key=" + arguments[1]);
        Main.main(new String[] {"--config-dir=" + arguments[3], arguments[4]});
        System.out.println("version: " + OStrings.VERSION);
        String first = nextSuggestion(null);
        System.out.println("first: " + first);
        SwingUtilities.invokeAndWait(() -> {
            Core.getEditor().replaceEditText(arguments[2]);
            Core.getEditor().commitAndLeave();
        });
        Core.getProject().saveProject();
        System.out.println("saved: yes");
        new BufferedReader(new InputStreamReader(System.in)).readLine(); // Until it is learned
        SwingUtilities.invokeAndWait(() -> Core.getEditor().nextEntry());
        System.out.println("second: " + nextSuggestion(first));
        Runtime.getRuntime().halt(0);
    }

    private static String nextSuggestion(String old) throws InterruptedException {
        while (true) {
            var pane = Core.getMachineTranslatePane();
            String shown = pane == null ? null : pane.getDisplayedTranslation();
            if (shown != null && !shown.equals(old)) {
                return shown;
            }
            Thread.sleep(200);
        }
    }
}
