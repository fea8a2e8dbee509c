package io.amqmysql.tables;

/** The start of every table and view name. */
public record TablePrefix(String value) {
  public static final TablePrefix DEFAULT = new TablePrefix("amq_");

  public TablePrefix {
    if (!value.matches("[A-Za-z_][A-Za-z0-9_]{0,39}")) {
      throw new IllegalArgumentException(
          "The tablePrefix '"
              + value
              + "' cannot start a table's name. Use up to 40 letters, digits"
              + " and underscores, and no digit first, as in broker1_.");
    }
  }

  boolean resembles(String other) {
    return value.replace("_", "").equalsIgnoreCase(other.replace("_", ""));
  }

  /** Renames the tables in SQL that is written for the default prefix. */
  public String apply(String sql) {
    return sql.replaceAll("\\bamq_(\\w+)", "`" + value + "$1`");
  }
}
