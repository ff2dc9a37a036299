package org.rowmill.hop;

import org.apache.hop.i18n.BaseMessages;

/** The text that people see, from the bundle in {@code messages} or else from Hop's own. */
final class Messages {
  private Messages() {}

  static String get(String key, Object... arguments) {
    return BaseMessages.getString(Messages.class, key, arguments);
  }

  /** What went wrong, without the line ends and class names that Hop's exceptions add. */
  static String of(Throwable fault) {
    String message = fault.getMessage();
    return message == null ? fault.toString() : message.strip();
  }
}
