import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.ui.core.widget.ComboVar;
import org.apache.hop.ui.core.widget.TableView;
import org.apache.hop.ui.core.widget.TextVar;
import org.apache.hop.ui.hopgui.HopGui;
import org.apache.hop.ui.hopgui.file.pipeline.HopGuiPipelineGraph;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.CCombo;
import org.eclipse.swt.custom.CTabFolder;
import org.eclipse.swt.custom.CTabItem;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;

/**
 * Hop's own designer, worked by lines of JSON as {@link Driver} is. A request names a window by its
 * title, and a widget by its setting or its text. It waits until both are there.
 */
public final class Designer {
  private static final long PATIENCE_NANOS = 120_000_000_000L;

  private static final Thread MAIN_THREAD = Thread.currentThread();

  private Designer() {}

  public static void main(String[] arguments) {
    PrintStream out = System.out;
    System.setOut(System.err);
    new Thread(
            new FutureTask<>(
                () -> {
                  Driver.serve(out, Designer::answer);
                  return null;
                }))
        .start();
    HopGui.main(arguments);
  }

  private static Object answer(JsonNode request) throws Exception {
    long start = System.nanoTime();
    while (System.nanoTime() - start < PATIENCE_NANOS) {
      Object answer = findDisplay() == null ? null : onDisplay(() -> attempt(request));
      if (answer != null) {
        return answer;
      }
      Thread.sleep(20);
    }
    throw new IllegalStateException(
        "No such widget. The windows have: "
            + onDisplay(() -> Stream.of(findDisplay().getShells()).map(Designer::read).toList()));
  }

  /** Null until Hop has got as far as its window. */
  private static Display findDisplay() {
    boolean isOpen =
        Stream.of(MAIN_THREAD.getStackTrace())
            .anyMatch(frame -> frame.toString().contains("HopGui.open("));
    return isOpen ? Display.findDisplay(MAIN_THREAD) : null;
  }

  private static <T> T onDisplay(Callable<T> task) throws Exception {
    FutureTask<T> future = new FutureTask<>(task);
    findDisplay().asyncExec(future);
    return future.get();
  }

  /** Null if what it needs is not there yet. */
  private static Object attempt(JsonNode request) throws Exception {
    Shell shell =
        Stream.of(Display.getCurrent().getShells())
            .filter(
                each -> each.isVisible() && each.getText().matches(request.path("window").asText()))
            .reduce((earlier, later) -> later)
            .orElse(null);
    String action = request.path("do").asText();
    if (action.equals("await-closing")) {
      return shell == null ? true : null;
    }
    if (shell == null) {
      return null;
    }
    String name = request.path("widget").asText();
    return switch (action) {
      case "open" -> HopGui.getInstance().fileDelegate.fileOpen(name) != null;
      case "edit" -> edit(name);
      case "save" -> save();
      case "tab" -> selectTab(shell, name);
      case "list" -> walk(shell).filter(Control::isVisible).map(Designer::nameOf).toList();
      case "text" -> read(shell);
      default -> {
        Control widget =
            walk(shell)
                .filter(each -> each.isVisible() && nameOf(each).equals(name))
                .findFirst()
                .orElse(null);
        yield widget == null ? null : work(action, widget, request.path("value"));
      }
    };
  }

  private static Object work(String action, Control widget, JsonNode value) {
    if (action.equals("get")) {
      Object content = read(widget);
      return widget instanceof TableView view && view.nrNonEmpty() == 0 ? null : content;
    }
    if (widget instanceof Button button) {
      click(button);
    } else if (widget instanceof CCombo combo) {
      combo.select(Arrays.asList(combo.getItems()).indexOf(value.asText()));
      combo.notifyListeners(SWT.Selection, new Event());
    } else if (widget instanceof ComboVar combo) {
      combo.select(Arrays.asList(combo.getItems()).indexOf(value.asText()));
    } else if (widget instanceof TextVar text) {
      text.setText(value.asText());
    } else {
      ((TableView) widget)
          .setText(value.get(2).asText(), value.get(1).asInt() + 1, value.get(0).asInt());
    }
    return true;
  }

  /** A button may open a window and wait for it, so it is pressed after the answer. */
  private static void click(Button button) {
    for (Control other : button.getParent().getChildren()) {
      if (other instanceof Button radio && (radio.getStyle() & SWT.RADIO) != 0) {
        radio.setSelection(false);
      }
    }
    button.setSelection(!button.getSelection());
    button.getDisplay().asyncExec(() -> button.notifyListeners(SWT.Selection, new Event()));
  }

  private static boolean edit(String transform) {
    HopGuiPipelineGraph graph = HopGui.getActivePipelineGraph();
    PipelineMeta pipeline = graph.getPipelineMeta();
    graph
        .getDisplay()
        .asyncExec(() -> graph.editTransform(pipeline, pipeline.findTransform(transform)));
    return true;
  }

  /** Writes no file, which the designer would then load again under an open dialog. */
  private static String save() throws Exception {
    HopGuiPipelineGraph graph = HopGui.getActivePipelineGraph();
    return graph.getPipelineMeta().getXml(graph.getVariables());
  }

  private static boolean selectTab(Shell shell, String title) {
    CTabFolder folder =
        (CTabFolder) walk(shell).filter(CTabFolder.class::isInstance).findFirst().get();
    for (CTabItem tab : folder.getItems()) {
      if (tab.getText().equals(title)) {
        folder.setSelection(tab);
        return true;
      }
    }
    throw new IllegalArgumentException(title);
  }

  private static Stream<Control> walk(Control control) {
    Stream<Control> below =
        control instanceof Composite parent
            ? Stream.of(parent.getChildren()).flatMap(Designer::walk)
            : Stream.empty();
    return Stream.concat(Stream.of(control), below);
  }

  private static String nameOf(Control control) {
    if (control.getData("setting") instanceof String setting) {
      return setting;
    }
    if (control instanceof Button button) {
      return button.getText().replace("&", "").strip();
    }
    return control instanceof TableView ? "table" : "";
  }

  private static Object read(Control control) {
    if (control instanceof TableView view) {
      List<Object> lines = new ArrayList<>();
      view.getNonEmptyItems().forEach(item -> lines.add(view.getItem(view.table.indexOf(item))));
      return lines;
    } else if (control instanceof Shell shell) {
      StringBuilder all = new StringBuilder(shell.getText());
      walk(shell)
          .filter(each -> each instanceof Label || each instanceof Text)
          .forEach(each -> all.append('\n').append(read(each)));
      return all.toString();
    } else if (control instanceof TextVar text) {
      return text.getText();
    } else if (control instanceof Text text) {
      return text.getText();
    } else if (control instanceof Label label) {
      return label.getText();
    }
    return control instanceof CCombo combo ? combo.getText() : ((Button) control).getSelection();
  }
}
