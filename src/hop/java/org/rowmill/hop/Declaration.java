package org.rowmill.hop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hop.core.exception.HopException;

/** What the step says of one of its settings, or of a column of a table. */
final class Declaration {
  /** Stands for a setting that the step does not have. */
  static final Declaration UNKNOWN = new Declaration(JsonNodeFactory.instance.objectNode());

  /** How a message names a setting. What it quotes is the user's, and a flag is not for Hop. */
  private static final Pattern MENTION =
      Pattern.compile(
          "“[^”]*”|( \\(--[^)]*\\))|`([a-z0-9-]+)`"
              + "|(?<![\\w./-])([a-z]+(?:-[a-z0-9]+)+)(?![\\w/-]|\\.\\w)");

  private static volatile Map<String, Declaration> settings;

  private final JsonNode json;

  private Declaration(JsonNode json) {
    this.json = json;
  }

  /** The step's settings by name, in its order. */
  static synchronized Map<String, Declaration> ofStep() throws HopException {
    if (settings == null) {
      JsonNode none = JsonNodeFactory.instance.objectNode();
      try (Step step = new Step(none, Map.of(), "UTC", List.of(), false, new VfsFiles(null))) {
        settings = byName(step.getDeclaration().path("settings"));
      }
    }
    return settings;
  }

  /** One of the step's messages, with the dialog's labels for the settings that it names. */
  static String reword(String message) {
    return MENTION.matcher(message).replaceAll(match -> Matcher.quoteReplacement(reword(match)));
  }

  private static String reword(MatchResult mention) {
    if (mention.group(1) != null) {
      return "";
    }
    Declaration setting = settings.get(mention.group(mention.group(2) != null ? 2 : 3));
    return setting == null ? mention.group() : "“" + setting.label() + "”";
  }

  String name() {
    return json.path("name").asText();
  }

  String label() {
    return json.path("label").asText();
  }

  String help() {
    return json.path("help").asText();
  }

  /** One of text, list, boolean, integer, choice and table. */
  String kind() {
    return json.path("kind").asText();
  }

  String defaultText() {
    return json.path("default").asText();
  }

  /** The title of the group that a form puts it in, or empty. */
  String group() {
    return json.path("group").asText();
  }

  boolean has(String flag) {
    for (JsonNode each : json.path("flags")) {
      if (each.asText().equals(flag)) {
        return true;
      }
    }
    return false;
  }

  /** Whether any of its values may be a secret. */
  boolean isSecret() {
    return has("secret") || json.has("secret-lines");
  }

  List<String> choices() {
    return texts(json.path("choices"));
  }

  List<String> choiceLabels() {
    return json.has("choice-labels") ? texts(json.path("choice-labels")) : choices();
  }

  Map<String, Declaration> columns() {
    return byName(json.path("columns"));
  }

  /** Whether it has any effect beside these other settings, of which none is at its default. */
  boolean appliesTo(Settings others) {
    for (JsonNode condition : json.path("applies-if")) {
      String name = condition.path("setting").asText();
      String value = others.has(name) ? others.get(name) : settings.get(name).defaultText();
      if (condition.has("values")
          ? texts(condition.path("values")).contains(value)
          : others.has(name)) {
        return true;
      }
    }
    return json.path("applies-if").isEmpty();
  }

  private static Map<String, Declaration> byName(JsonNode array) {
    Map<String, Declaration> declarations = new LinkedHashMap<>();
    array.forEach(each -> declarations.put(each.path("name").asText(), new Declaration(each)));
    return Collections.unmodifiableMap(declarations);
  }

  private static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(each -> texts.add(each.asText()));
    return texts;
  }
}
