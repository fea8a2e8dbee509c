/** Real servers, brokers and clients for the tests, the demo and the benchmark. */
package io.amqmysql.support;
