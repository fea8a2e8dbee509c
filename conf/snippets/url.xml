<!-- The adapter builds its own pool. This goes inside <broker>, in place of KahaDB's element. -->
<persistenceAdapter>
  <bean xmlns="http://www.springframework.org/schema/beans" class="io.amqmysql.MySqlPersistenceAdapter">
    <property name="url" value="jdbc:mysql://localhost:3306/activemq"/>
    <property name="username" value="activemq"/>
    <property name="password" value="${MYSQL_PASSWORD}"/>
  </bean>
</persistenceAdapter>
