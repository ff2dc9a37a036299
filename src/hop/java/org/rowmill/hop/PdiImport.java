package org.rowmill.hop;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Turns the tags of a step that came from PDI into the settings that give PDI's values. {@code
 * src/kettle} does the same for a {@code .ktr} file, and the tests compare the two.
 */
final class PdiImport {
  /** By PDI's numbers. */
  private static final List<String> FORMATS =
      List.of("", "json-datum", "binary-datum", "alternate-schema");

  private static final String FILE = "0";
  private static final String FIELD = "1";
  private static final String FIELD_WITH_FILE_NAME = "2";

  /** By PDI's numbers too. */
  private static final List<String> TYPES =
      List.of(
          "None",
          "Number",
          "String",
          "Date",
          "Boolean",
          "Integer",
          "BigNumber",
          "Serializable",
          "Binary",
          "Timestamp",
          "Internet Address");

  private PdiImport() {}

  static Settings translate(PdiStep step) {
    Settings settings = new Settings();
    addSource(step, settings);
    step.getFields().forEach(field -> settings.addLine(Settings.FIELDS, translate(field)));
    settings.add(Settings.PASS_THROUGH, isTrue(step.getPassThrough()) ? "true" : null);
    settings.add("allow-missing", isTrue(step.getAllowNullForMissingFields()) ? "true" : null);
    for (PdiLookup lookup : step.getLookups()) {
      Map<String, String> line = new LinkedHashMap<>();
      line.put("name", lookup.getFieldName());
      line.put("variable", lookup.getVariableName());
      line.put("default", lookup.getDefaultValue());
      settings.addLine(Settings.LOOKUPS, line);
    }
    settings.add(Settings.PDI, "current");
    // PDI gives null for a value that does not convert, and Java reads any bytes as a string.
    settings.add("field-error", "null");
    settings.add("replace-invalid-utf8", "true");
    return settings;
  }

  /** Spoon has written the indexed values into the path, except in the place of a final [0]. */
  private static Map<String, String> translate(PdiField field) {
    String path = text(field.getPath()).replace(".[", "[").replaceAll("%%([^%]+)%%", "\\${$1}");
    String index = text(field.getIndexedValues()).strip();
    if (!index.isEmpty() && path.endsWith("[0]")) {
      path = path.substring(0, path.length() - "0]".length()) + index + "]";
    }
    Map<String, String> line = new LinkedHashMap<>();
    line.put("path", path);
    line.put(Settings.AVRO_TYPE, field.getAvroType());
    line.put("name", field.getName());
    line.put("type", translateType(text(field.getType())));
    line.put("format", field.getFormat());
    return line;
  }

  /** The step refuses a name that it does not know. */
  private static String translateType(String text) {
    String name =
        text.matches("[0-9]|10")
            ? TYPES.get(Integer.parseInt(text))
            : TYPES.stream().filter(text::equalsIgnoreCase).findAny().orElse(text);
    return switch (name) {
      case "None", "-" -> "";
      case "Internet Address" -> "String";
      default -> name;
    };
  }

  private static void addSource(PdiStep step, Settings settings) {
    String format = number(step.getSourceFormat());
    String place = number(step.getDataLocationType());
    String schemaPlace = number(step.getSchemaLocationType());
    String source = text(step.getDataLocation());
    String schema = text(step.getSchemaLocation());

    // Under "Avro file", a schema is left over from another format. PDI applies it to files only.
    if (format.equals("0") && !(place.equals(FILE) && schemaPlace.equals(FILE))) {
      schema = "";
    }
    // The layouts of 8.0 and 8.1.
    if (source.isEmpty()) {
      place = isTrue(step.getUseStreamField()) ? FIELD : place;
      source = text(place.equals(FIELD) ? step.getStreamFieldName() : step.getFilename());
      if (schema.isEmpty() && place.equals(FILE)) {
        schema = text(step.getSchemaFilename());
      }
    }

    // The step refuses a number that PDI does not have.
    if (!format.equals("3") || !schema.isEmpty()) {
      settings.add(
          "format", format.matches("[0-3]") ? FORMATS.get(Integer.parseInt(format)) : format);
    }
    settings.add(place.equals(FILE) ? Settings.SOURCE : Settings.SOURCE_FIELD, source);
    settings.add("source-field-holds", place.equals(FIELD_WITH_FILE_NAME) ? "location" : null);
    settings.add(schemaPlace.equals(FILE) ? "schema" : "schema-field", schema);
  }

  private static String text(String tag) {
    return Objects.toString(tag, "");
  }

  private static String number(String tag) {
    return text(tag).isBlank() ? "0" : tag.strip();
  }

  private static boolean isTrue(String tag) {
    return Set.of("y", "yes", "true", "1").contains(text(tag).strip().toLowerCase(Locale.ROOT));
  }
}
