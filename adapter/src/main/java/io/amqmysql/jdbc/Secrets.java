package io.amqmysql.jdbc;

import java.util.regex.Pattern;

/** Removes passwords from text that may quote a JDBC URL. */
final class Secrets {
  private static final Pattern AS_OPTION = Pattern.compile("(?i)(password\\d?\\s*=)[^&\\s]*");
  private static final Pattern BEFORE_HOST = Pattern.compile("(//[^/:@\\s]*:)\\S*@");
  private static final Pattern QUOTED_FRAGMENT =
      Pattern.compile("(?i)(connection string near )'.*");

  private Secrets() {}

  static String hide(String text) {
    String hidden = AS_OPTION.matcher(text).replaceAll("$1***");
    hidden = BEFORE_HOST.matcher(hidden).replaceAll("$1***@");
    return QUOTED_FRAGMENT.matcher(hidden).replaceAll("$1***");
  }
}
