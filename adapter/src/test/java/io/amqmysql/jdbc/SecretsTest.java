package io.amqmysql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SecretsTest {
  @Test
  void noWayOfWritingAPasswordIntoAUrlShows() {
    for (String text :
        List.of(
            "jdbc:mysql://db/amq?user=a&password=s3cret&x=1",
            "jdbc:mysql://a:s3cret@db/amq",
            "jdbc:mysql://address=(host=db)(password=s3cret)/amq",
            "jdbc:mysql://db/amq?trustCertificateKeyStorePassword=s3cret",
            "failed to parse the connection string near ';s3cret'.")) {
      assertThat(Secrets.hide(text)).doesNotContain("s3cret").contains("***");
    }
  }
}
