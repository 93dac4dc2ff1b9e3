package io.wakeline.version;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerProductTest {
  @ParameterizedTest
  @CsvSource({
    "CASSANDRA, 4.0.0 4.1.10 5.0.9 5.0-rc1, 3.11.17 5.1 6.0.0 null",
    "PULSAR, 3.0.0 3.1.4.5 3.3.9 4.2.4 5.0.0-M1, 2.10.6 2.11.4 5.1.0 6.0.0 30.0.0 unknown",
    "ELASTICSEARCH, 7.17.0 8.0.0 8.19.21 9.5.3 9.99.0, 6.8.23 7.10.2 7.2.0 7.16.3 10.0.0",
    "OPENSEARCH, 2.0.0 2.19.1 3.5.0, 1.3.20 4.0.0 2 99999999999.0"
  })
  void acceptsOnlyTheDeclaredRange(ServerProduct product, String supported, String unsupported) {
    assertThat(supported.split(" ", -1)).allMatch(v -> product.findVersionError(v).isEmpty());
    assertThat(unsupported.split(" ", -1)).allMatch(v -> product.findVersionError(v).isPresent());
  }

  @Test
  void namesTheProductItsVersionAndTheSupportedRange() {
    assertThat(ServerProduct.PULSAR.findVersionError("2.10.6"))
        .contains("Pulsar 2.10.6 is not supported. Use Pulsar 3.0 to 5.0.");
  }

  @Test
  void acceptsRandomTextOnlyIfItStartsWithASupportedRelease() {
    Random random = new Random(1);
    String alphabet = "0123459...-x% ";
    for (int iteration = 0; iteration < 20_000; iteration++) {
      StringBuilder version = new StringBuilder();
      random
          .ints(random.nextInt(12), 0, alphabet.length())
          .forEach(index -> version.append(alphabet.charAt(index)));
      if (ServerProduct.OPENSEARCH.findVersionError(version.toString()).isEmpty()) {
        assertThat(version.toString()).matches("0*[23]\\.\\d.*");
      }
    }
  }
}
