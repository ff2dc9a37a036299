package org.rowmill.hop;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hop.core.Const;
import org.apache.hop.ui.core.PropsUi;
import org.apache.hop.ui.core.widget.ColumnInfo;
import org.apache.hop.ui.core.widget.TableView;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.TableItem;

/** A setting that is a table, in Hop's own grid. */
final class TableEditor implements Editor {
  private static final int HEIGHT_HINT = 140;

  private final String name;
  private final List<String> columns = new ArrayList<>();
  private final TableView view;

  TableEditor(Composite parent, Declaration table, Context context) {
    name = table.name();
    List<ColumnInfo> infos = new ArrayList<>();
    for (Declaration column : table.columns().values()) {
      columns.add(column.name());
      infos.add(describe(column, context));
    }
    if (name.equals(Settings.FIELDS)) {
      columns.add(1, Settings.AVRO_TYPE);
      infos.add(
          1,
          new ColumnInfo(
              Messages.get("Dialog.AvroType"), ColumnInfo.COLUMN_TYPE_TEXT, false, true));
    }
    view =
        new TableView(
            context.variables(),
            parent,
            SWT.BORDER | SWT.FULL_SELECTION | SWT.MULTI,
            infos.toArray(ColumnInfo[]::new),
            0,
            event -> {},
            PropsUi.getInstance());
    GridData data = new GridData(SWT.FILL, SWT.FILL, true, true);
    data.heightHint = HEIGHT_HINT;
    view.setLayoutData(data);
    view.setData(SETTING, name);
    setLines(context.settings().getLines(name));
  }

  @Override
  public void store(Settings settings) {
    settings.remove(name);
    getLines().forEach(line -> settings.addLine(name, line));
  }

  List<Map<String, String>> getLines() {
    List<Map<String, String>> lines = new ArrayList<>();
    for (TableItem item : view.getNonEmptyItems()) {
      Map<String, String> line = new LinkedHashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        line.put(columns.get(i), item.getText(i + 1));
      }
      lines.add(line);
    }
    return lines;
  }

  void setLines(List<Map<String, String>> lines) {
    view.removeAll();
    for (Map<String, String> line : lines) {
      view.add(
          columns.stream().map(column -> line.getOrDefault(column, "")).toArray(String[]::new));
    }
    view.optimizeTableView();
  }

  private static ColumnInfo describe(Declaration column, Context context) {
    String[] offers = null;
    if (column.kind().equals("choice")) {
      offers = column.choices().toArray(String[]::new);
    } else if (column.kind().equals("boolean")) {
      offers = new String[] {"", "true"};
    } else if (column.has("field-name")) {
      offers = context.fieldNames();
    } else if (column.has("mask")) {
      offers = Const.getConversionFormats();
    }
    ColumnInfo info =
        offers == null
            ? new ColumnInfo(column.label(), ColumnInfo.COLUMN_TYPE_TEXT)
            : new ColumnInfo(column.label(), ColumnInfo.COLUMN_TYPE_CCOMBO, offers);
    info.setToolTip(column.help());
    info.setUsingVariables(offers == null);
    info.setPasswordField(column.has("secret"));
    return info;
  }
}
