/** Runs ActiveMQ's published tests, unchanged, with this store standing in for KahaDB. */
package io.amqmysql.upstream;
