io.amqmysql.cli.MySqlTask
