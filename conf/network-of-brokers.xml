<?xml version="1.0" encoding="UTF-8"?>
<!--
  A network of two brokers on one database. Both run this file, with their own environment:

    BROKER_NAME=east  PEER_URL=tcp://west.example.com:61616
    BROKER_NAME=west  PEER_URL=tcp://east.example.com:61616

  and the same MYSQL_URL, MYSQL_USER and MYSQL_PASSWORD. Each gets its own tables, east_* and
  west_*. With one prefix between them they would be master and standby instead.
-->
<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="
         http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
         http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">

  <bean class="org.springframework.context.support.PropertySourcesPlaceholderConfigurer"/>

  <broker xmlns="http://activemq.apache.org/schema/core"
          brokerName="${BROKER_NAME}" dataDirectory="${activemq.data}">

    <!-- A message leaves this broker's tables only after the peer has committed it to its own. -->
    <networkConnectors>
      <networkConnector name="to-peer" uri="static:(${PEER_URL})?useExponentialBackOff=false"/>
    </networkConnectors>

    <persistenceAdapter>
      <bean xmlns="http://www.springframework.org/schema/beans" class="io.amqmysql.MySqlPersistenceAdapter">
        <property name="url" value="${MYSQL_URL}"/>
        <property name="username" value="${MYSQL_USER}"/>
        <property name="password" value="${MYSQL_PASSWORD}"/>
        <property name="tablePrefix" value="${BROKER_NAME}_"/>
        <property name="leaseMillis" value="${lease.millis:10000}"/>
      </bean>
    </persistenceAdapter>

    <!-- On two machines, put an address here that the peer can reach, and add authentication. -->
    <transportConnectors>
      <transportConnector name="openwire" uri="tcp://127.0.0.1:${openwire.port:61616}"/>
    </transportConnectors>
  </broker>
</beans>
