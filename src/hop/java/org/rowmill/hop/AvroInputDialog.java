package org.rowmill.hop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.RowMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.ITransformMeta;
import org.apache.hop.pipeline.transforms.dummy.DummyMeta;
import org.apache.hop.ui.core.ConstUi;
import org.apache.hop.ui.core.FormDataBuilder;
import org.apache.hop.ui.core.PropsUi;
import org.apache.hop.ui.core.dialog.BaseDialog;
import org.apache.hop.ui.core.dialog.DialogBoxWithButtons;
import org.apache.hop.ui.core.dialog.EnterNumberDialog;
import org.apache.hop.ui.core.dialog.ErrorDialog;
import org.apache.hop.ui.core.dialog.PreviewRowsDialog;
import org.apache.hop.ui.core.gui.GuiResource;
import org.apache.hop.ui.pipeline.transform.BaseTransformDialog;
import org.apache.hop.ui.util.HelpUtils;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.FormData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;

/** The transform's dialog in Hop's designer, which finds it by its name. */
public final class AvroInputDialog extends BaseTransformDialog {
  private static final int SAMPLE_ROWS = 100;
  private static final int WIDTH = 820;
  private static final int HEIGHT = 380;

  private final AvroInputMeta meta;
  private final Settings initial;
  private SettingsTabs tabs;

  private interface Action {
    void run() throws HopException;
  }

  /** Hop calls this. */
  public AvroInputDialog(
      Shell parent, IVariables variables, AvroInputMeta meta, PipelineMeta pipelineMeta) {
    super(parent, variables, meta, pipelineMeta);
    this.meta = meta;
    this.initial = meta.readSettings();
  }

  @Override
  public String open() {
    Map<String, Declaration> declarations;
    try {
      declarations = Declaration.ofStep();
    } catch (HopException e) {
      showError(getParent(), "Dialog.CannotOpen", e);
      return null;
    }

    shell = new Shell(getParent(), SWT.DIALOG_TRIM | SWT.RESIZE | SWT.MIN | SWT.MAX);
    shell.setText(Messages.get("AvroInput.Name"));
    shell.setImage(
        GuiResource.getInstance()
            .getSwtImageTransform(transformMeta.getTransformPluginId())
            .getAsBitmapForSize(shell.getDisplay(), ConstUi.ICON_SIZE, ConstUi.ICON_SIZE));
    shell.setLayout(props.createFormLayout());
    PropsUi.setLook(shell);
    // Hop's own button leads only to its web site.
    HelpUtils.createHelpButton(
        shell, NativeLibrary.folder().resolve("help/hop.html").toUri().toString());

    Composite top = addName();
    tabs =
        new SettingsTabs(
            shell, declarations, variables, initial, findFieldNames(), this::getFields);
    wOk = Widgets.addButton(shell, SWT.PUSH, "System.Button.OK", this::ok);
    wPreview = Widgets.addButton(shell, SWT.PUSH, "System.Button.Preview", this::preview);
    wCancel = Widgets.addButton(shell, SWT.PUSH, "System.Button.Cancel", this::cancel);
    int margin = PropsUi.getMargin();
    setButtonPositions(new Button[] {wOk, wPreview, wCancel}, margin, null);

    FormData place =
        new FormDataBuilder().fullWidth().top(top, margin).bottom(wOk, -2 * margin).result();
    place.width = (int) (WIDTH * props.getZoomFactor());
    place.height = (int) (HEIGHT * props.getZoomFactor());
    tabs.control().setLayoutData(place);

    wTransformName.selectAll();
    wTransformName.setFocus();
    BaseDialog.defaultShellHandling(shell, unused -> ok(), unused -> cancel());
    return transformName;
  }

  private Composite addName() {
    Composite top = Widgets.stack(new Composite(shell, SWT.NONE), 0);
    top.setLayoutData(new FormDataBuilder().fullWidth().top().result());
    Composite line = Widgets.addLine(top, Messages.get("System.Label.TransformName"), "");
    wTransformName = Widgets.fill(new Text(line, SWT.SINGLE | SWT.BORDER));
    wTransformName.setText(transformName);
    return top;
  }

  /** Null if no hop brings rows. */
  private IRowMeta findInput() throws HopException {
    return pipelineMeta.findPreviousTransforms(transformMeta).isEmpty()
        ? null
        : pipelineMeta.getPrevTransformFields(variables, transformMeta);
  }

  private String[] findFieldNames() {
    try {
      IRowMeta input = findInput();
      return input == null ? new String[0] : input.getFieldNames();
    } catch (HopException e) {
      // Names can still be typed, and Get fields shows the fault.
      logError(Messages.of(e));
      return new String[0];
    }
  }

  private void getFields(String table) {
    attempt(
        "System.Dialog.GetFieldsFailed.Title",
        () -> {
          if (table.equals(Settings.FIELDS)) {
            merge(tabs.table(table), "path", findAvroFields());
          } else {
            merge(tabs.table(table), "name", findIncomingFields());
          }
        });
  }

  private List<Map<String, String>> findIncomingFields() throws HopException {
    IRowMeta input = findInput();
    if (input == null) {
      throw new HopException(Messages.get("Dialog.NoInput"));
    }
    return Arrays.stream(input.getFieldNames()).map(name -> Map.of("name", name)).toList();
  }

  /** The transforms before this one run only if the settings alone lead to no schema. */
  private List<Map<String, String>> findAvroFields() throws HopException {
    Settings settings = tabs.read();
    settings.remove(Settings.FIELDS);
    IRowMeta input = findInput();
    try {
      return FieldQuery.ask(shell, new Request(settings, variables, input), List.of());
    } catch (HopException e) {
      if (input == null || !settings.has(Settings.SOURCE_FIELD) && !settings.has("schema-field")) {
        throw e;
      }
      TrialRun sample = run(new DummyMeta(), SAMPLE_ROWS);
      if (sample != null && sample.rows().isEmpty()) {
        throw e;
      }
      return sample == null
          ? null
          : FieldQuery.ask(
              shell, new Request(settings, variables, sample.rowMeta()), sample.rows());
    }
  }

  /** Asks as Hop's own dialogs do, where the table has lines already. */
  private void merge(TableEditor table, String key, List<Map<String, String>> found) {
    if (found == null) {
      return;
    }
    List<Map<String, String>> lines = new ArrayList<>(table.getLines());
    Set<String> present = lines.stream().map(line -> line.get(key)).collect(Collectors.toSet());
    String[] buttons = {"Dialog.AddNew", "Dialog.AddAll", "Dialog.Replace", "System.Button.Cancel"};
    int choice =
        lines.isEmpty()
            ? 1
            : new DialogBoxWithButtons(
                    shell,
                    Messages.get("Dialog.MergeTitle"),
                    Messages.get("Dialog.Merge"),
                    Arrays.stream(buttons).map(Messages::get).toArray(String[]::new))
                .open();
    switch (choice & 0xff) {
      case 0 -> found.stream().filter(line -> !present.contains(line.get(key))).forEach(lines::add);
      case 1 -> lines.addAll(found);
      case 2 -> lines = found;
      default -> {
        return;
      }
    }
    table.setLines(lines);
  }

  private void preview() {
    int rowCount =
        new EnterNumberDialog(
                shell,
                props.getDefaultPreviewSize(),
                Messages.get("System.Dialog.EnterPreviewSize.Title"),
                Messages.get("System.Dialog.EnterPreviewSize.Message"))
            .open();
    if (rowCount > 0) {
      attempt("Dialog.CannotPreview", () -> showRows(rowCount));
    }
  }

  private void showRows(int rowCount) throws HopException {
    AvroInputMeta edited = new AvroInputMeta();
    edited.writeSettings(tabs.read());
    TrialRun run = run(edited, rowCount);
    if (run != null) {
      IRowMeta rowMeta = run.rowMeta() == null ? new RowMeta() : run.rowMeta();
      new PreviewRowsDialog(
              shell, variables, SWT.NONE, wTransformName.getText(), rowMeta, run.rows(), run.log())
          .open();
    }
  }

  private TrialRun run(ITransformMeta standIn, int rowCount) throws HopException {
    return TrialRun.run(shell, variables, pipelineMeta, transformMeta.getName(), standIn, rowCount);
  }

  private void ok() {
    if (!wTransformName.getText().isEmpty()) {
      attempt("Dialog.CannotSave", this::save);
    }
  }

  /** A step from PDI keeps its tags until something in it is changed. */
  private void save() throws HopException {
    Settings edited = tabs.read();
    if (!edited.isSameAs(initial)) {
      meta.writeSettings(edited);
      meta.setChanged();
    }
    transformName = wTransformName.getText();
    dispose();
  }

  private void cancel() {
    transformName = null;
    dispose();
  }

  private void attempt(String failureKey, Action action) {
    try {
      action.run();
    } catch (HopException e) {
      showError(shell, failureKey, e);
    }
  }

  private static void showError(Shell parent, String key, HopException fault) {
    new ErrorDialog(parent, Messages.get("AvroInput.Name"), Messages.get(key), fault);
  }
}
