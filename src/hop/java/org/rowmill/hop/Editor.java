package org.rowmill.hop;

import java.util.List;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.ui.core.PropsUi;
import org.apache.hop.ui.core.dialog.BaseDialog;
import org.apache.hop.ui.core.widget.ComboVar;
import org.apache.hop.ui.core.widget.PasswordTextVar;
import org.apache.hop.ui.core.widget.TextVar;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.CCombo;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;

/** The widgets for one setting, chosen by its declaration alone. */
interface Editor {
  /** Under this key, a widget has the name of its setting. */
  String SETTING = "setting";

  /**
   * What the editors of one dialog share.
   *
   * @param settings the values to start from
   * @param onChange called when a value changes that other settings may depend on
   */
  record Context(IVariables variables, Settings settings, String[] fieldNames, Runnable onChange) {}

  /** Puts the value in {@code settings}, or takes it out if it is the default. */
  void store(Settings settings);

  /** Adds the widgets to {@code line}, whose label is the caller's. */
  static Editor create(Composite line, Declaration setting, Context context) {
    return switch (setting.kind()) {
      case "table" -> new TableEditor(line, setting, context);
      case "boolean" -> forBoolean(line, "", setting, context);
      case "choice" -> forChoice(line, setting, context);
      default ->
          setting.has("field-name") && setting.kind().equals("text")
              ? forFieldName(line, setting, context)
              : forText(line, setting, context);
    };
  }

  /** For a setting that is true or false, with its label after the box. */
  static Editor createCheckBox(Composite parent, Declaration setting, Context context) {
    return forBoolean(parent, setting.label(), setting, context);
  }

  private static Editor forBoolean(
      Composite line, String label, Declaration setting, Context context) {
    Button box = place(new Button(line, SWT.CHECK), setting, context, SWT.Selection);
    box.setText(Widgets.literal(label));
    String initial = read(setting, context);
    boolean wasTrue = Request.isTrue(initial);
    box.setSelection(wasTrue);
    // A variable that a file has here stays until the box is clicked.
    return settings ->
        write(settings, setting, box.getSelection() == wasTrue ? initial : "" + box.getSelection());
  }

  private static Editor forChoice(Composite line, Declaration setting, Context context) {
    CCombo combo = new CCombo(line, SWT.BORDER | SWT.READ_ONLY);
    List<String> choices = setting.choices();
    String initial = read(setting, context);
    combo.setItems(setting.choiceLabels().toArray(String[]::new));
    if (!choices.contains(initial)) {
      choices.add(initial);
      combo.add(initial);
    }
    combo.select(choices.indexOf(initial));
    // Else scrolling the page would change the choices that pass under the pointer.
    combo.addListener(SWT.MouseWheel, event -> event.doit = false);
    place(combo, setting, context, SWT.Selection);
    return settings -> write(settings, setting, choices.get(combo.getSelectionIndex()));
  }

  private static Editor forFieldName(Composite line, Declaration setting, Context context) {
    ComboVar combo = new ComboVar(context.variables(), line, SWT.BORDER);
    combo.setItems(context.fieldNames());
    combo.setText(read(setting, context));
    place(combo, setting, context, SWT.Modify);
    return settings -> write(settings, setting, combo.getText());
  }

  /** A list has an item on each line. The source has one line, as in PDI, unless it needs more. */
  private static Editor forText(Composite line, Declaration setting, Context context) {
    String initial = read(setting, context);
    boolean isList = setting.kind().equals("list");
    boolean isTall =
        setting.has("multiline")
            || initial.contains("\n")
            || isList && !setting.name().equals(Settings.SOURCE);
    int style = SWT.BORDER | (isTall ? SWT.MULTI | SWT.V_SCROLL : SWT.SINGLE);
    TextVar text =
        setting.isSecret() && !isTall
            ? new PasswordTextVar(context.variables(), line, style)
            : new TextVar(context.variables(), line, style);
    text.setText(initial);
    place(text, setting, context, SWT.Modify);
    if (isTall) {
      // Else Enter would close the dialog.
      text.setData(BaseDialog.NO_DEFAULT_HANDLER, true);
      ((GridData) text.getLayoutData()).heightHint =
          text.getTextWidget().getLineHeight() * (isList ? 2 : 4) + 2 * PropsUi.getMargin();
    }
    if (setting.has("input-location")) {
      Widgets.addButton(
          line, SWT.PUSH, "System.Button.Browse", () -> browse(text, isTall, context));
    }
    return settings -> {
      if (isList) {
        settings.remove(setting.name());
        text.getText().lines().forEach(item -> settings.add(setting.name(), item));
      } else {
        write(settings, setting, text.getText());
      }
    };
  }

  /** Hop's own file dialog, which reaches whatever its VFS does. */
  private static void browse(TextVar text, boolean appends, Context context) {
    String[] patterns = {"*", "*.avro", "*.avsc"};
    String[] names = {
      Messages.get("System.FileType.AllFiles"),
      Messages.get("Dialog.AvroFiles"),
      Messages.get("Dialog.SchemaFiles")
    };
    String chosen =
        BaseDialog.presentFileDialog(
            text.getShell(), appends ? null : text, context.variables(), patterns, names, true);
    if (appends && chosen != null) {
      text.setText((text.getText().strip() + "\n" + chosen).strip());
    }
  }

  private static <T extends Control> T place(
      T control, Declaration setting, Context context, int changeEvent) {
    Widgets.fill(control);
    control.setToolTipText(Widgets.literal(setting.help() + "\n" + setting.name()));
    control.setData(SETTING, setting.name());
    control.addListener(changeEvent, event -> context.onChange().run());
    return control;
  }

  private static String read(Declaration setting, Context context) {
    Settings settings = context.settings();
    return settings.has(setting.name()) ? settings.get(setting.name()) : setting.defaultText();
  }

  private static void write(Settings settings, Declaration setting, String value) {
    settings.set(setting.name(), value.equals(setting.defaultText()) ? null : value);
  }
}
