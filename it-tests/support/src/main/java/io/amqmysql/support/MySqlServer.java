package io.amqmysql.support;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;

/** The address of a running server, and an account that may do anything on it. */
public record MySqlServer(String host, int port, String urlOptions, String user, String password) {
  /** The one server that this JVM's tests share. Never stop it or change its settings. */
  public static MySqlServer shared() {
    return SharedMySql.get();
  }

  public String url(String database) {
    return "jdbc:mysql://" + host + ":" + port + "/" + database + urlOptions;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(""), user, password);
  }

  /** Runs the statements in order, in one new session. */
  public void execute(String... statements) throws SQLException {
    try (var connection = connect();
        var statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  public Database newDatabase() throws SQLException {
    return newDatabase("utf8mb4");
  }

  public Database newDatabase(String characterSet) throws SQLException {
    String name = uniqueName();
    execute("CREATE DATABASE " + name + " CHARACTER SET " + characterSet);
    return new Database(this, name);
  }

  static String uniqueName() {
    return "amqtest" + UUID.randomUUID().toString().replace("-", "").substring(0, 12);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
