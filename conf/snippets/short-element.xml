<!-- The short form. The jar holds its schema, so nothing is fetched from this address. -->
<persistenceAdapter>
  <mysqlStore xmlns="http://amqmysql.io/schema/store"
              xsi:schemaLocation="http://amqmysql.io/schema/store http://amqmysql.io/schema/store/store.xsd"
              url="jdbc:mysql://localhost:3306/activemq" username="activemq" password="${MYSQL_PASSWORD}"/>
</persistenceAdapter>
