<!-- A pool of your own, which needs no URL options. This goes beside <broker>. -->
<bean id="pool" class="org.apache.commons.dbcp2.BasicDataSource" destroy-method="close">
  <property name="url" value="jdbc:mysql://localhost:3306/activemq"/>
  <property name="username" value="activemq"/>
  <property name="password" value="${MYSQL_PASSWORD}"/>
</bean>

<!-- This goes inside <broker>. -->
<persistenceAdapter>
  <bean xmlns="http://www.springframework.org/schema/beans" class="io.amqmysql.MySqlPersistenceAdapter">
    <property name="dataSource" ref="pool"/>
  </bean>
</persistenceAdapter>
