package org.rowmill.hop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hop.core.Props;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.ui.core.PropsUi;
import org.apache.hop.ui.core.gui.GuiResource;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.CTabFolder;
import org.eclipse.swt.custom.CTabItem;
import org.eclipse.swt.custom.ScrolledComposite;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Group;

/**
 * The dialog's tabs. The first three place PDI's settings as PDI does. Options has all others that
 * the step declares.
 */
final class SettingsTabs {
  /** The transform sets these itself. */
  private static final Set<String> RESERVED = Set.of("flatten", "share", "pass-field");

  private final Map<String, Declaration> declarations;
  private final Editor.Context context;
  private final CTabFolder folder;
  private final Map<String, Editor> editors = new LinkedHashMap<>();
  private final List<ScrolledComposite> pages = new ArrayList<>();

  /** What holds the widgets of each setting that is hidden where it does not apply. */
  private final Map<String, Control> optional = new LinkedHashMap<>();

  /** The settings of a place that is not chosen keep their text, but do not count. */
  private final Map<String, BooleanSupplier> chosen = new LinkedHashMap<>();

  private Group schemaGroup;
  private boolean isBuilt;

  /**
   * Builds the tabs.
   *
   * @param getFields what Get fields does to a table, which is named for its setting
   */
  SettingsTabs(
      Composite parent,
      Map<String, Declaration> declarations,
      IVariables variables,
      Settings settings,
      String[] fieldNames,
      Consumer<String> getFields) {
    this.declarations = declarations;
    context = new Editor.Context(variables, settings, fieldNames, this::refresh);
    folder = new CTabFolder(parent, SWT.BORDER);
    PropsUi.setLook(folder, Props.WIDGET_STYLE_TAB);

    addSource(addScrolledTab("Dialog.SourceTab"));
    Composite fields = addTableTab("Dialog.FieldsTab", Settings.FIELDS, getFields);
    addCheckBox(fields, Settings.PASS_THROUGH);
    addCheckBox(fields, "allow-missing");
    addTableTab("Dialog.LookupsTab", Settings.LOOKUPS, getFields);
    addOptions(addScrolledTab("Dialog.OptionsTab"));
    folder.setSelection(0);
    isBuilt = true;
    refresh();
  }

  Control control() {
    return folder;
  }

  TableEditor table(String name) {
    return (TableEditor) editors.get(name);
  }

  /** The settings as they stand, with those that have no editor as they were. */
  Settings read() {
    return read(true);
  }

  private Settings read(boolean withTables) {
    Settings settings = context.settings().copy();
    editors.forEach(
        (name, editor) -> {
          if (withTables || !(editor instanceof TableEditor)) {
            editor.store(settings);
          }
        });
    chosen.forEach(
        (name, isChosen) -> {
          if (!isChosen.getAsBoolean()) {
            settings.remove(name);
          }
        });
    return settings;
  }

  private void addSource(Composite page) {
    add(page, "format");
    addPlaces(
        Widgets.addGroup(page, Messages.get("Dialog.Source")),
        new Place("Dialog.FromFile", Settings.SOURCE),
        new Place("Dialog.FromField", Settings.SOURCE_FIELD, "source-field-holds"));
    schemaGroup = Widgets.addGroup(page, Messages.get("Dialog.Schema"));
    addPlaces(
        schemaGroup,
        new Place("Dialog.FromFile", "schema"),
        new Place("Dialog.FromField", "schema-field", "schema-field-holds"),
        new Place("Dialog.FromText", "schema-text"));
  }

  /** Where data or a schema comes from. The first setting names it. */
  private record Place(String key, String... settings) {}

  private void addPlaces(Group group, Place... places) {
    Composite radios = Widgets.addLine(group, "", "");
    Place initial =
        Arrays.stream(places)
            .filter(place -> context.settings().has(place.settings()[0]))
            .reduce((earlier, later) -> later)
            .orElse(places[0]);
    for (Place place : places) {
      Button radio = Widgets.addButton(radios, SWT.RADIO, place.key(), this::refresh);
      radio.setSelection(place == initial);
      radio.setData(Editor.SETTING, "from " + place.settings()[0]);
      for (String name : place.settings()) {
        optional.put(name, add(group, name));
        chosen.put(name, radio::getSelection);
      }
    }
  }

  private Composite addTableTab(String key, String name, Consumer<String> getFields) {
    Composite page = Widgets.stack(new Composite(folder, SWT.NONE), PropsUi.getFormMargin());
    addTab(key, page);
    editors.put(name, new TableEditor(page, declarations.get(name), context));
    Composite below = Widgets.fill(Widgets.stack(new Composite(page, SWT.NONE), 0));
    Composite left = Widgets.fill(Widgets.stack(new Composite(below, SWT.NONE), 0));
    Button get =
        Widgets.addButton(below, SWT.PUSH, "System.Button.GetFields", () -> getFields.accept(name));
    get.setLayoutData(new GridData(SWT.END, SWT.BEGINNING, false, false));
    get.setData(Editor.SETTING, "get " + name);
    ((GridData) left.getLayoutData()).heightHint = name.equals(Settings.FIELDS) ? SWT.DEFAULT : 0;
    return left;
  }

  private void addCheckBox(Composite parent, String name) {
    editors.put(name, Editor.createCheckBox(parent, declarations.get(name), context));
  }

  private void addOptions(Composite page) {
    Map<String, Group> groups = new LinkedHashMap<>();
    for (Declaration setting : declarations.values()) {
      String name = setting.name();
      if (editors.containsKey(name)
          || RESERVED.contains(name)
          || setting.has("hidden") && !context.settings().has(name)) {
        continue;
      }
      String title = setting.group().isEmpty() ? Messages.get("Dialog.Other") : setting.group();
      optional.put(
          name, add(groups.computeIfAbsent(title, key -> Widgets.addGroup(page, key)), name));
    }
  }

  /** Returns what holds the new editor's widgets. */
  private Control add(Composite parent, String name) {
    Declaration setting = declarations.get(name);
    Composite right = Widgets.addLine(parent, setting.label(), setting.help());
    editors.put(name, Editor.create(right, setting, context));
    return right.getParent();
  }

  private Composite addScrolledTab(String key) {
    ScrolledComposite scrolled = new ScrolledComposite(folder, SWT.V_SCROLL);
    Composite page = Widgets.stack(new Composite(scrolled, SWT.NONE), PropsUi.getFormMargin());
    scrolled.setContent(page);
    scrolled.setExpandHorizontal(true);
    scrolled.setExpandVertical(true);
    scrolled.setShowFocusedControl(true);
    pages.add(scrolled);
    addTab(key, scrolled);
    return page;
  }

  private void addTab(String key, Control page) {
    CTabItem tab = new CTabItem(folder, SWT.NONE);
    tab.setFont(GuiResource.getInstance().getFontDefault());
    tab.setText(Messages.get(key));
    tab.setControl(page);
  }

  /** Hides what has no effect beside the other settings, unless it has a value. */
  private void refresh() {
    if (!isBuilt) {
      return;
    }
    Settings settings = read(false);
    boolean hasChanged = false;
    for (Map.Entry<String, Control> entry : optional.entrySet()) {
      String name = entry.getKey();
      boolean isShown =
          chosen.containsKey(name)
              ? chosen.get(name).getAsBoolean()
              : settings.has(name) || declarations.get(name).appliesTo(settings);
      hasChanged |= Widgets.show(entry.getValue(), isShown);
    }
    for (Control line : optional.values()) {
      Composite group = line.getParent();
      if (group != schemaGroup) {
        Widgets.show(group, Arrays.stream(group.getChildren()).anyMatch(Control::getVisible));
      }
    }
    // An Avro file has its own schema.
    hasChanged |=
        Widgets.show(
            schemaGroup,
            List.of("format", "framing", "schema", "schema-field", "schema-text").stream()
                .anyMatch(settings::has));
    if (hasChanged) {
      for (ScrolledComposite page : pages) {
        page.layout(true, true);
        page.setMinHeight(page.getContent().computeSize(SWT.DEFAULT, SWT.DEFAULT).y);
      }
    }
  }
}
