<!--
  The password is kept encrypted in conf/credentials-enc.properties, as mysql.password=ENC(...).
  The command "bin/activemq encrypt" makes that text, and the broker gets the key from the
  environment variable ACTIVEMQ_ENCRYPTION_PASSWORD.

  This bean replaces the placeholder configurer at the top of activemq.xml.
-->
<bean class="org.jasypt.spring4.properties.EncryptablePropertyPlaceholderConfigurer">
  <constructor-arg>
    <bean class="org.jasypt.encryption.pbe.StandardPBEStringEncryptor">
      <property name="config">
        <bean class="org.jasypt.encryption.pbe.config.EnvironmentStringPBEConfig">
          <property name="passwordEnvName" value="ACTIVEMQ_ENCRYPTION_PASSWORD"/>
        </bean>
      </property>
    </bean>
  </constructor-arg>
  <property name="location" value="file:${activemq.conf}/credentials-enc.properties"/>
</bean>

<persistenceAdapter>
  <bean xmlns="http://www.springframework.org/schema/beans" class="io.amqmysql.MySqlPersistenceAdapter">
    <property name="url" value="jdbc:mysql://localhost:3306/activemq"/>
    <property name="username" value="activemq"/>
    <property name="password" value="${mysql.password}"/>
  </bean>
</persistenceAdapter>
