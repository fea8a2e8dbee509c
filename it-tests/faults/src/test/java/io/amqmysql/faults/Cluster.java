package io.amqmysql.faults;

import static java.util.stream.Collectors.joining;

import io.amqmysql.support.Database;
import io.amqmysql.support.Folders;
import io.amqmysql.support.MySqlProcess;
import io.amqmysql.support.MySqlProcess.Flavor;
import io.amqmysql.support.Ports;
import io.amqmysql.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Database servers that replicate one database, all on loopback. Node 0 is writable at first. */
final class Cluster implements AutoCloseable {
  private static final String NAME = "activemq";

  private final List<MySqlProcess> nodes = new ArrayList<>();

  private Cluster() {}

  /** A source that confirms a commit only once its read-only replica has received it. */
  static Cluster semiSynchronous() throws IOException, SQLException {
    var cluster = new Cluster();
    var source =
        cluster.addMySql(
            Ports.free(),
            "--plugin-load-add=semisync_source.so",
            "--rpl-semi-sync-source-timeout=3600000");
    var replica =
        cluster.addMySql(
            Ports.free(),
            "--plugin-load-add=semisync_replica.so",
            "--rpl-semi-sync-replica-enabled");
    cluster.nodes.forEach(MySqlProcess::awaitStarted);
    replica
        .server()
        .execute(
            "SET GLOBAL super_read_only = ON",
            """
            CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d,
              SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1
            """
                .formatted(source.port()),
            "START REPLICA");
    source.server().execute("SET GLOBAL rpl_semi_sync_source_enabled = ON");
    return cluster.withDatabase();
  }

  /** Three nodes of MySQL Group Replication, with a single primary. */
  static Cluster groupReplication() throws IOException, SQLException {
    var cluster = new Cluster();
    var ports = Stream.generate(Ports::free).limit(3).toList();
    var group = UUID.randomUUID();
    for (int port : ports) {
      cluster.addMySql(
          port,
          "--report-host=127.0.0.1",
          "--plugin-load-add=group_replication.so",
          "--group-replication-group-name=" + group,
          "--group-replication-start-on-boot=OFF",
          "--group-replication-communication-stack=MYSQL",
          "--group-replication-local-address=127.0.0.1:" + port,
          "--group-replication-group-seeds=" + addresses(ports.stream()),
          "--group-replication-ssl-mode=REQUIRED",
          "--group-replication-recovery-use-ssl=ON");
    }
    for (var node : cluster.nodes) {
      node.awaitStarted();
      node.server()
          .execute(
              "SET GLOBAL group_replication_bootstrap_group = " + (node.port() == ports.get(0)),
              "START GROUP_REPLICATION USER = 'root', PASSWORD = ''",
              "SET GLOBAL group_replication_bootstrap_group = OFF");
    }
    cluster.withDatabase();
    String online =
        "SELECT COUNT(*) FROM performance_schema.replication_group_members"
            + " WHERE member_state = 'ONLINE'";
    Wait.until("three members", () -> cluster.database(0).number(online) == 3);
    return cluster;
  }

  /** Two writable nodes of MariaDB Galera. They start from equal data, so none is transferred. */
  static Cluster galera() throws IOException, SQLException {
    var cluster = new Cluster();
    var first = MySqlProcess.start(Flavor.MARIADB);
    var second = MySqlProcess.start(Flavor.MARIADB);
    cluster.nodes.addAll(List.of(first, second));
    cluster.nodes.forEach(MySqlProcess::stop);
    int groupPort = Ports.free();
    first.start(galeraOptions(groupPort, "gcomm://"));
    first.stop();
    Folders.delete(second.dataFolder());
    Folders.copy(first.dataFolder(), second.dataFolder());
    // Under root, the rsync that reports the join runs as nobody, and must write one file here.
    Files.setPosixFilePermissions(
        second.dataFolder().getParent(), PosixFilePermissions.fromString("rwx--x--x"));
    Files.setPosixFilePermissions(
        second.dataFolder(), PosixFilePermissions.fromString("rwxrwxrwx"));
    first.start(galeraOptions(groupPort, "gcomm://"));
    second.start(galeraOptions(Ports.free(), "gcomm://127.0.0.1:" + groupPort));
    return cluster.withDatabase();
  }

  MySqlProcess node(int index) {
    return nodes.get(index);
  }

  Database database(int node) {
    return new Database(node(node).server(), NAME);
  }

  /** Lists every node, the writable one last. */
  String url() {
    var ports = new ArrayList<>(nodes.stream().map(MySqlProcess::port).toList());
    Collections.reverse(ports);
    return "jdbc:mysql://" + addresses(ports.stream()) + "/" + NAME;
  }

  /** Makes the replica writable, once it has applied all that it received. */
  void promoteReplica() throws SQLException {
    var replica = database(1);
    replica.execute("STOP REPLICA IO_THREAD");
    String applied =
        """
        SELECT GTID_SUBSET(received_transaction_set, @@gtid_executed)
        FROM performance_schema.replication_connection_status
        """;
    Wait.until("the replica to catch up", () -> replica.number(applied) == 1);
    replica.server().execute("STOP REPLICA", "SET GLOBAL read_only = OFF");
  }

  private Cluster withDatabase() throws SQLException {
    node(0).server().execute("CREATE DATABASE " + NAME);
    for (int i = 0; i < nodes.size(); i++) {
      var copy = database(i);
      Wait.await("the database on node " + i)
          .ignoreExceptionsInstanceOf(SQLException.class)
          .until(() -> copy.number("SELECT COUNT(*) FROM information_schema.schemata") > 0);
    }
    return this;
  }

  private MySqlProcess addMySql(int port, String... more) throws IOException {
    var options = new ArrayList<>(List.of(more));
    options.add("--server-id=" + port);
    options.addAll(List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
    var node = MySqlProcess.launch(Flavor.MYSQL, port, options);
    nodes.add(node);
    return node;
  }

  private static String[] galeraOptions(int groupPort, String clusterAddress) {
    return new String[] {
      "--wsrep-on=ON",
      "--wsrep-provider=/usr/lib/galera/libgalera_smm.so",
      "--wsrep-cluster-address=" + clusterAddress,
      "--wsrep-node-address=127.0.0.1:" + groupPort,
      "--wsrep-provider-options=gmcast.listen_addr=tcp://127.0.0.1:%d;ist.recv_addr=127.0.0.1:%d"
          .formatted(groupPort, Ports.free()),
      "--wsrep-sst-method=rsync",
      "--wsrep-sst-receive-address=127.0.0.1:" + Ports.free(),
      "--binlog-format=ROW",
      "--innodb-autoinc-lock-mode=2"
    };
  }

  private static String addresses(Stream<Integer> ports) {
    return ports.map(port -> "127.0.0.1:" + port).collect(joining(","));
  }

  @Override
  public void close() {
    nodes.forEach(MySqlProcess::close);
  }
}
