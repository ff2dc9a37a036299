package org.rowmill.hop;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hop.core.encryption.Encr;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.util.StringUtil;
import org.apache.hop.core.variables.IVariables;

/** A transform's settings as the step takes them: as JSON, and with Hop's variables resolved. */
final class Request {
  private static final String READ_BY_MASK = "(?i)date|time|(local)?timestamp";

  private final IVariables variables;
  private final ObjectNode json = JsonNodeFactory.instance.objectNode();
  private final Map<String, String> pathVariables = new HashMap<>();
  private final Set<String> fieldNames = new LinkedHashSet<>();
  private final List<Line> lines = new ArrayList<>();
  private final boolean passesThrough;
  private final IncomingRows incoming;

  /** What a line of the field table asks of Hop's column. Either may be empty. */
  record Line(String type, String format) {}

  /**
   * Prepares the settings.
   *
   * @param input the incoming fields, or null if no hop brings rows
   */
  Request(Settings settings, IVariables variables, IRowMeta input) throws HopException {
    this.variables = variables;
    Map<String, Declaration> declarations = Declaration.ofStep();
    for (String name : settings.names()) {
      add(name, declarations.getOrDefault(name, Declaration.UNKNOWN), settings);
    }
    json.path(Settings.FIELDS).forEach(line -> noteLine((ObjectNode) line));
    json.put("flatten", true);

    // Incoming rows stay in Java. The step sees the fields that it names, and returns row numbers.
    passesThrough = input != null && isTrue(json.path(Settings.PASS_THROUGH).asText());
    json.remove(Settings.PASS_THROUGH);
    incoming = input == null ? null : new IncomingRows(input, fieldNames);
    if (incoming != null) {
      json.put("pass-field", IncomingRows.ROW_NUMBER);
    }
  }

  /** Leaves this copy of the transform its part of the files. */
  void share(int copy, int copyCount) {
    if (incoming == null && copyCount > 1) {
      json.put("share", copy + "/" + copyCount);
    }
  }

  Step open(boolean hasErrorHop) throws HopException {
    return new Step(
        json,
        pathVariables,
        ZoneId.systemDefault().normalized().getId(),
        incoming == null ? List.of() : incoming.describe(),
        hasErrorHop,
        new VfsFiles(variables));
  }

  /** Null if no hop brings rows. */
  IncomingRows incoming() {
    return incoming;
  }

  boolean passesThrough() {
    return passesThrough;
  }

  /** The lines of the field table that give a column, in the columns' order. */
  List<Line> lines() {
    return lines;
  }

  /** Whether the field table alone says what Hop's columns are. */
  boolean hasAllTypes() {
    return !lines.isEmpty() && lines.stream().noneMatch(line -> line.type().isEmpty());
  }

  /** One of the step's own settings, with its variables resolved. Empty if it is not set. */
  String get(String name) {
    return json.path(name).asText();
  }

  static boolean isTrue(String text) {
    return text.matches("(?i)true|t|yes|y|1");
  }

  private void add(String name, Declaration declaration, Settings settings) {
    if (!settings.getLines(name).isEmpty()) {
      ArrayNode table = json.putArray(name);
      Map<String, Declaration> columns = declaration.columns();
      for (Map<String, String> line : settings.getLines(name)) {
        ObjectNode cells = table.addObject();
        line.forEach(
            (column, cell) -> {
              if (!column.equals(Settings.AVRO_TYPE)) {
                cells.put(column, resolve(columns.getOrDefault(column, declaration), cell));
              }
            });
      }
    } else if (settings.getItems(name).size() > 1) {
      ArrayNode list = json.putArray(name);
      settings.getItems(name).forEach(item -> list.add(resolve(declaration, item)));
    } else {
      json.put(name, resolve(declaration, settings.get(name)));
    }
  }

  private String resolve(Declaration declaration, String text) {
    if (declaration.has("verbatim")) {
      // Only the step can tell a lookup's variable from one of Hop's.
      List<String> names = new ArrayList<>();
      StringUtil.getUsedVariables(text, names, true);
      names.removeIf(name -> variables.getVariable(name) == null);
      names.forEach(name -> pathVariables.put(name, variables.resolve("${" + name + "}")));
      return text;
    }
    String value = variables.resolve(text);
    if (declaration.has("field-name")) {
      fieldNames.add(value);
    }
    return declaration.isSecret() ? Encr.decryptPasswordOptionallyEncrypted(value) : value;
  }

  private void noteLine(ObjectNode line) {
    String type = line.path("type").asText();
    if (line.path("path").asText().isEmpty() && line.path("name").asText().isEmpty()) {
      return;
    }
    lines.add(new Line(type, line.path("format").asText()));
    // PDI reads nothing but a date by its mask, and prints with it only in later steps.
    if (get(Settings.PDI).matches("(?i)current|legacy") && !type.matches(READ_BY_MASK)) {
      line.remove("format");
    }
  }
}
