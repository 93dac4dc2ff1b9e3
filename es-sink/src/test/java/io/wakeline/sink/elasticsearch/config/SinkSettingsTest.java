package io.wakeline.sink.elasticsearch.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.config.InvalidConfigurationException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkSettingsTest {
  @Test
  void acceptsEverySettingOfPulsarsBuiltInSinkAsText() {
    String builtInSinkSettings =
        "compatibilityMode=AUTO indexName=ks.t createIndexIfNeeded=false indexNumberOfShards=1"
            + " indexNumberOfReplicas=0 typeName=_doc username= password= token= apiKey="
            + " schemaEnable=true copyKeyFields=false stripNulls=true stripNonPrintableCharacters=true"
            + " nullValueAction=DELETE malformedDocAction=FAIL keyIgnore=false primaryFields="
            + " canonicalKeyFields=false idHashingAlgorithm=NONE conditionalIdHashing=false"
            + " bulkEnabled=false bulkActions=1000 bulkSizeInMb=5 bulkConcurrentRequests=0"
            + " bulkFlushIntervalInMs=1000 maxRetries=1 retryBackoffInMs=100 maxRetryTimeInSec=86400"
            + " compressionEnabled=false connectTimeoutInMs=5000 connectionRequestTimeoutInMs=1000"
            + " connectionIdleTimeoutInMs=30000 socketTimeoutInMs=60000 ssl.enabled=false ssl.provider="
            + " ssl.hostnameVerification=true ssl.disableCertificateValidation=false ssl.truststorePath="
            + " ssl.truststorePassword= ssl.keystorePath= ssl.keystorePassword= ssl.cipherSuites="
            + " ssl.protocols=TLSv1.2";

    SinkSettings settings = parseSettings(builtInSinkSettings);

    assertThat(settings.maxBulkActions()).isEqualTo(1000);
    assertThat(settings.notices()).hasSize(9).allMatch(line -> line.contains("has no effect"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "elasticSearchUrl=localhost:9200 | elasticSearchUrl",
        "elasticSearchUrl=http://me:hush@host | no login in it",
        "indexName=Orders | lower case",
        "indexName=logs-%{+yyyy} | event time",
        "username=me | go together",
        "token=hush apiKey=hush | Keep one",
        "aws.region=Ireland | such as eu-west-1",
        "aws.region=eu-west-1 apiKey=hush | Keep one",
        "aws.region=eu-west-1 compressionEnabled=true | chunked",
        "elasticSearchUrl=https://c.eu-west-1.aoss.amazonaws.com | OpenSearch Serverless",
        "ssl.enabled=true | Use https",
        "elasticSearchUrl=https://h ssl.truststorePath=base64:AAAA ssl.truststorePassword=hush | ssl.truststorePath",
        "elasticSearchUrl=https://h ssl.protocols=TLSv9 | TLSv9",
        "bulkAction=5 | Did you mean bulkActions"
      })
  void reportsTheInvalidSettingWithoutSecrets(String pairs, String expected) {
    assertThatThrownBy(() -> parseSettings(pairs))
        .isInstanceOf(InvalidConfigurationException.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("hush");
  }

  @Test
  void readsCredentialsFromPulsarSecretsAndNeverPrintsThem() {
    SinkSettings settings =
        SinkSettings.parse(Map.of("elasticSearchUrl", "http://h"), Map.of("apiKey", "hush")::get);

    assertThat(settings.connection().authorization()).isEqualTo("ApiKey hush");
    assertThat(settings.toString()).doesNotContain("hush");
  }

  private static SinkSettings parseSettings(String pairs) {
    Map<String, String> values = new HashMap<>(Map.of("elasticSearchUrl", "http://127.0.0.1:9200"));
    for (String pair : pairs.split(" ", -1)) {
      values.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
    }
    return SinkSettings.parse(values, name -> null);
  }
}
