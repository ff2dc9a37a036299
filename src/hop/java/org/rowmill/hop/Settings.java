package org.rowmill.hop;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** The step's settings as text, by the names that its manual has. Variables are not resolved. */
final class Settings {
  static final String SOURCE = "source";
  static final String SOURCE_FIELD = "source-field";
  static final String FIELDS = "fields";
  static final String LOOKUPS = "lookups";
  static final String PASS_THROUGH = "pass-through";
  static final String PDI = "pdi";

  /** A cell that Get fields gives, and that is saved only to be shown. */
  static final String AVRO_TYPE = "avro-type";

  private static final Pattern URL_WITH_PASSWORD = Pattern.compile("://[^/:@]*:[^/]+@");

  private final Map<String, List<String>> values = new LinkedHashMap<>();
  private final Map<String, List<Map<String, String>>> tables = new LinkedHashMap<>();

  /** Those that were saved as secrets stay so, also where the step does not know them. */
  private final Set<String> secrets = new HashSet<>();

  static Settings load(List<SavedSetting> saved) {
    Settings settings = new Settings();
    for (SavedSetting setting : saved) {
      String name = Objects.toString(setting.getName(), "");
      if (setting.getCells().isEmpty()) {
        settings.add(name, settings.read(name, setting));
      } else {
        Map<String, String> line = new LinkedHashMap<>();
        for (SavedValue cell : setting.getCells()) {
          line.put(Objects.toString(cell.getName(), ""), settings.read(name, cell));
        }
        settings.addLine(name, line);
      }
    }
    return settings;
  }

  List<SavedSetting> save(Map<String, Declaration> declarations) {
    List<SavedSetting> saved = new ArrayList<>();
    values.forEach(
        (name, items) -> {
          boolean isSecret = isSecret(name, declarations.get(name));
          items.forEach(item -> saved.add(write(new SavedSetting(), name, item, isSecret)));
        });
    tables.forEach(
        (name, lines) -> {
          Declaration table = declarations.getOrDefault(name, Declaration.UNKNOWN);
          lines.forEach(line -> saved.add(saveLine(name, table, line)));
        });
    return saved;
  }

  Settings copy() {
    Settings copy = new Settings();
    values.forEach((name, items) -> items.forEach(item -> copy.add(name, item)));
    tables.forEach((name, lines) -> lines.forEach(line -> copy.addLine(name, line)));
    copy.secrets.addAll(secrets);
    return copy;
  }

  /** The names of those that are set. */
  List<String> names() {
    List<String> names = new ArrayList<>(values.keySet());
    names.addAll(tables.keySet());
    return names;
  }

  boolean has(String name) {
    return values.containsKey(name) || tables.containsKey(name);
  }

  /** Empty if it is not set. */
  String get(String name) {
    return String.join("\n", getItems(name));
  }

  List<String> getItems(String name) {
    return values.getOrDefault(name, List.of());
  }

  List<Map<String, String>> getLines(String name) {
    return tables.getOrDefault(name, List.of());
  }

  /** Null and empty text add nothing. */
  void add(String name, String item) {
    if (item != null && !item.isEmpty()) {
      values.computeIfAbsent(name, key -> new ArrayList<>()).add(item);
    }
  }

  /** Null and empty cells are left out, and so is a line that has no others. */
  void addLine(String name, Map<String, String> line) {
    Map<String, String> cells = new LinkedHashMap<>(line);
    cells.values().removeIf(cell -> cell == null || cell.isEmpty());
    if (!cells.isEmpty()) {
      tables.computeIfAbsent(name, key -> new ArrayList<>()).add(cells);
    }
  }

  void set(String name, String value) {
    remove(name);
    add(name, value);
  }

  void remove(String name) {
    values.remove(name);
    tables.remove(name);
  }

  void addMissing(Settings others) {
    others.values.forEach(values::putIfAbsent);
    others.tables.forEach(tables::putIfAbsent);
  }

  boolean isSameAs(Settings other) {
    return values.equals(other.values) && tables.equals(other.tables);
  }

  private String read(String setting, SavedValue saved) {
    if (saved.getSecret() == null) {
      return saved.getValue();
    }
    secrets.add(setting);
    return saved.getSecret();
  }

  private boolean isSecret(String setting, Declaration declaration) {
    return declaration == null ? secrets.contains(setting) : declaration.isSecret();
  }

  private SavedSetting saveLine(String name, Declaration table, Map<String, String> line) {
    SavedSetting saved = new SavedSetting();
    saved.setName(name);
    line.forEach(
        (column, cell) -> {
          boolean isSecret = table.isSecret() || isSecret(name, table.columns().get(column));
          saved.getCells().add(write(new SavedValue(), column, cell, isSecret));
        });
    return saved;
  }

  private static <T extends SavedValue> T write(
      T saved, String name, String text, boolean isSecret) {
    saved.setName(name);
    if (isSecret || URL_WITH_PASSWORD.matcher(text).find()) {
      saved.setSecret(text);
    } else {
      saved.setValue(text);
    }
    return saved;
  }
}
