package io.amqmysql.jdbc;

import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The one place that decides what an SQL error means. */
public final class SqlErrors {
  public static final int SERVER_IS_READ_ONLY = 1290;
  public static final int NO_SUCH_TABLE = 1146;
  public static final int LOCK_WAIT_TIMEOUT = 1205;

  /** Too many connections, shutting down, read-only, killed, or a cluster node not ready. */
  private static final Set<Integer> SERVER_UNUSABLE =
      Set.of(1040, 1047, 1053, 1203, 1226, SERVER_IS_READ_ONLY, 1792, 1836, 1927, 3032, 4031);

  /** Lock timeouts, deadlocks, interrupted statements, cluster conflicts and a full disk. */
  private static final Set<Integer> PASSING =
      Set.of(1020, 1021, 1114, 1205, 1213, 1317, 1412, 1615, 1969, 3024, 3101);

  /** A failed fence, commit or replication hook: a failover, or a change that can never pass. */
  private static final Set<Integer> AMBIGUOUS = Set.of(1105, 1180, 1242, 3100);

  /** A value that a column, a constraint or the binary log's cache does not take. */
  private static final Set<Integer> REFUSALS =
      Set.of(1118, 1197, 1264, 1366, 1406, 1534, 1705, 3819, 4025);

  private static final Set<Integer> FULL = Set.of(1021, 1114);

  private static final Set<Integer> BAD_LOGIN = Set.of(1045, 1130, 1698, 1820, 1862, 3118);
  private static final Set<Integer> MISSING_RIGHT = Set.of(1044, 1142, 1143, 1227);
  private static final int NO_SUCH_DATABASE = 1049;

  /** DBCP2's own errors have no code: a connection died under its check, or none is free. */
  private static final Pattern POOL_FAILED =
      Pattern.compile("isValid\\(\\) returned false|Cannot get a connection, pool error");

  private SqlErrors() {}

  /** Whether the connection must be replaced. */
  public static boolean breaksConnection(SQLException error) {
    SQLException cause = innermost(error);
    String state = cause.getSQLState();
    return cause instanceof SQLTimeoutException
        || cause instanceof SQLRecoverableException
        || (state != null && state.startsWith("08") && !isTooLarge(cause))
        || (state == null && POOL_FAILED.matcher(String.valueOf(cause.getMessage())).find())
        || SERVER_UNUSABLE.contains(cause.getErrorCode());
  }

  /** Whether the same work can succeed later, with nobody changing anything. */
  public static boolean isTransient(SQLException error) {
    return breaksConnection(error) || PASSING.contains(code(error));
  }

  /** Whether only a few more tries can tell a passing fault from a refusal. */
  public static boolean isAmbiguous(SQLException error) {
    return AMBIGUOUS.contains(code(error));
  }

  /** Whether the error is known to belong to the change, so that no other try can succeed. */
  public static boolean isRefusal(SQLException error) {
    return isTooLarge(error) || REFUSALS.contains(code(error));
  }

  /** Whether the server is out of space, which the same work meets until some is freed. */
  public static boolean isFull(SQLException error) {
    return FULL.contains(code(error));
  }

  public static boolean isTooLarge(SQLException error) {
    return error instanceof PacketTooBigException || error.getErrorCode() == 1153;
  }

  public static boolean isBadLogin(SQLException error) {
    return BAD_LOGIN.contains(code(error));
  }

  public static boolean isMissingRight(SQLException error) {
    return MISSING_RIGHT.contains(code(error));
  }

  public static boolean isMissingDatabase(SQLException error) {
    return code(error) == NO_SUCH_DATABASE;
  }

  /** The driver reports a certificate that it does not accept as a failure to connect. */
  public static boolean isUntrusted(SQLException error) {
    return Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
        .anyMatch(GeneralSecurityException.class::isInstance);
  }

  public static boolean needsPublicKey(SQLException error) {
    return describe(error).contains("Public Key Retrieval");
  }

  /** The driver reports these as failures to connect, yet no wait will mend them. */
  public static boolean isMisconfigured(SQLException error) {
    String words = describe(error);
    return isUntrusted(error)
        || needsPublicKey(error)
        || words.contains("SSL Connection required")
        || words.contains("Cannot open file:");
  }

  public static int code(SQLException error) {
    return innermost(error).getErrorCode();
  }

  /** The driver's or server's own words, on one line and without any password. */
  public static String describe(SQLException error) {
    SQLException cause = innermost(error);
    String words = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    Throwable root = cause;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String detail =
        !(root instanceof SQLException)
                && root.getMessage() != null
                && !words.contains(root.getMessage())
            ? " (" + root.getMessage() + ")"
            : "";
    return Secrets.hide(words + detail);
  }

  /** DBCP2 wraps the driver's exception in one of its own, which has no code. */
  private static SQLException innermost(SQLException error) {
    SQLException found = error;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException sql) {
        found = sql;
        if (sql.getSQLState() != null) {
          break;
        }
      }
    }
    return found;
  }
}
