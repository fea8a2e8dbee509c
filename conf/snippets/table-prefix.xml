<!-- Independent brokers can share a database if each has its own prefix. This goes inside <broker>. -->
<persistenceAdapter>
  <bean xmlns="http://www.springframework.org/schema/beans" class="io.amqmysql.MySqlPersistenceAdapter">
    <property name="url" value="jdbc:mysql://localhost:3306/activemq"/>
    <property name="username" value="activemq"/>
    <property name="password" value="${MYSQL_PASSWORD}"/>
    <property name="tablePrefix" value="billing_"/>
  </bean>
</persistenceAdapter>
