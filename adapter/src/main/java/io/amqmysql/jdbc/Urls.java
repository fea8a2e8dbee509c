package io.amqmysql.jdbc;

/** Keeps passwords out of the JDBC URLs that people see or type. */
public final class Urls {
  private Urls() {}

  public static boolean holdsPassword(String url) {
    return !Secrets.hide(url).equals(url);
  }

  /** Leaves out the account's password, and masks any other, such as a key store's. */
  public static String withoutPassword(String url) {
    return Secrets.hide(
        url.replaceAll("(?i)(?<=[?&])password=[^&]*&?", "")
            .replaceFirst("[?&]$", "")
            .replaceFirst("(//[^/:@]*):[^?]*@", "$1@"));
  }
}
