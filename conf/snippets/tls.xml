<!--
  Connector/J encrypts by default, but believes any certificate. This accepts only one that your
  authority has signed for the host in the URL. Make the trust store from the authority's file:

    keytool -importcert -noprompt -file ca.pem -keystore conf/mysql-ca.p12 -storepass changeit
-->
<persistenceAdapter>
  <bean xmlns="http://www.springframework.org/schema/beans" class="io.amqmysql.MySqlPersistenceAdapter">
    <property name="url" value="jdbc:mysql://localhost:3306/activemq?sslMode=VERIFY_IDENTITY
        &amp;trustCertificateKeyStoreUrl=file:${activemq.conf}/mysql-ca.p12
        &amp;trustCertificateKeyStorePassword=changeit"/>
    <property name="username" value="activemq"/>
    <property name="password" value="${MYSQL_PASSWORD}"/>
  </bean>
</persistenceAdapter>
