package io.amqmysql.jdbc;

import java.util.regex.Pattern;

/** The start of every table and view name. SQL is written for the default, and sessions rename. */
public record TablePrefix(String value) {
  public static final TablePrefix DEFAULT = new TablePrefix("amq_");
  private static final Pattern NAME = Pattern.compile("`[^`]*`|'\\w*'|\\bamq_(\\w+)");

  public TablePrefix {
    if (!value.matches("[A-Za-z_][A-Za-z0-9_]{0,39}")) {
      throw new IllegalArgumentException(
          "The tablePrefix '%s' cannot start a table's name. Use up to 40 letters, digits and underscores, and no digit first, as in broker1_."
              .formatted(value));
    }
  }

  public boolean resembles(String other) {
    return value.replace("_", "").equalsIgnoreCase(other.replace("_", ""));
  }

  /** A name in quotes or backticks is complete, and stays. */
  public String apply(String sql) {
    return NAME.matcher(sql).replaceAll(name -> name.group(1) == null ? "$0" : "`" + value + "$1`");
  }
}
