package io.wakeline.sink.elasticsearch.config;

import static io.wakeline.config.ConfigOption.ofBoolean;
import static io.wakeline.config.ConfigOption.ofChoice;
import static io.wakeline.config.ConfigOption.ofInteger;
import static io.wakeline.config.ConfigOption.ofList;
import static io.wakeline.config.ConfigOption.ofObsolete;
import static io.wakeline.config.ConfigOption.ofSecret;
import static io.wakeline.config.ConfigOption.ofString;

import io.wakeline.config.ConfigDefinition;
import io.wakeline.config.ConfigOption;
import io.wakeline.runtime.definition.TableDefinitions;
import java.net.URI;
import java.util.Arrays;
import java.util.List;

/**
 * Declares every option of the sink. The names are those of Pulsar's built-in Elasticsearch sink.
 */
public final class SinkOptions {
  public static final ConfigDefinition CATALOG = new ConfigDefinition("sink");

  private static final int MAX_INT = Integer.MAX_VALUE;

  public static final ConfigOption<List<URI>> URLS =
      CATALOG.addOption(
          ConfigOption.of(
                  "elasticSearchUrl",
                  "a comma-separated list of http(s)://host:port, with no login in it",
                  SinkOptions::parseUrls,
                  "Where Elasticsearch or OpenSearch listens.")
              .asRequired());
  static final ConfigOption<TableDefinitions> TABLES = CATALOG.addOption(TableDefinitions.OPTION);
  static final ConfigOption<String> INDEX_NAME =
      CATALOG.addOption(
          ofString(
              "indexName",
              "The index, or an alias of one. By default each table has its own, `<keyspace>.<table>` in lower case."));
  static final ConfigOption<Integer> SHARDS =
      CATALOG.addOption(
          createOptionalNumber(
              "indexNumberOfShards",
              1,
              "Shards of a new index. By default the cluster or an index template decides."));
  static final ConfigOption<Integer> REPLICAS =
      CATALOG.addOption(
          createOptionalNumber(
              "indexNumberOfReplicas",
              0,
              "Replicas of a new index. By default the cluster or an index template decides."));

  static final ConfigOption<String> USERNAME =
      CATALOG.addOption(ofSecret("username", "The user, with `password`. Give one kind of login."));
  static final ConfigOption<String> PASSWORD =
      CATALOG.addOption(ofSecret("password", "The user's password."));
  static final ConfigOption<String> TOKEN = CATALOG.addOption(ofSecret("token", "A bearer token."));
  static final ConfigOption<String> API_KEY =
      CATALOG.addOption(ofSecret("apiKey", "An API key, in its encoded form."));
  public static final ConfigOption<String> AWS_REGION =
      CATALOG.addOption(
          ConfigOption.of(
              "aws.region",
              "an AWS region, such as eu-west-1",
              SinkOptions::parseRegion,
              "Sign requests for Amazon OpenSearch Service in this region, with the credentials of the AWS SDK's default chain."));

  static final ConfigOption<Boolean> SCHEMA_ENABLE =
      CATALOG.addOption(
          ofBoolean(
              "schemaEnable",
              true,
              "Convert values and make mappings by the topic's schema. If false, a JSON payload is the document as it stands."));
  static final ConfigOption<Boolean> COPY_KEY_FIELDS =
      CATALOG.addOption(
          ofBoolean("copyKeyFields", false, "Put the primary key's columns in the document too."));
  static final ConfigOption<Boolean> STRIP_NULLS =
      CATALOG.addOption(ofBoolean("stripNulls", true, "Leave null fields out, at every depth."));
  static final ConfigOption<Boolean> STRIP_NON_PRINTABLE =
      CATALOG.addOption(
          ofBoolean(
              "stripNonPrintableCharacters",
              false,
              "Remove the characters of Unicode category C from text values."));
  static final ConfigOption<String> NULL_VALUE_ACTION =
      CATALOG.addOption(
          ofChoice(
              "nullValueAction",
              List.of("DELETE", "IGNORE", "FAIL"),
              "What a delete or a sweep does: delete documents, nothing, or stop the table."));
  static final ConfigOption<String> MALFORMED_DOC_ACTION =
      CATALOG.addOption(
          ofChoice(
              "malformedDocAction",
              List.of("DEAD_LETTER", "FAIL", "WARN", "IGNORE"),
              "What a document that is rejected permanently does: go to the dead-letter topic, stop the table, or get dropped with or without a log line."));

  static final ConfigOption<Boolean> KEY_IGNORE =
      CATALOG.addOption(
          ofBoolean(
              "keyIgnore",
              false,
              "Do not make ids from keys. Without `primaryFields`, each event is then a new document and nothing is deleted."));
  static final ConfigOption<List<String>> PRIMARY_FIELDS =
      CATALOG.addOption(
          ofList(
              "primaryFields",
              "Make the id from these fields of the document. A delete still uses the key."));
  static final ConfigOption<Boolean> CANONICAL_KEY_FIELDS =
      CATALOG.addOption(
          ofBoolean(
              "canonicalKeyFields", false, "Sort the fields of objects inside an id by name."));
  static final ConfigOption<String> ID_HASHING =
      CATALOG.addOption(
          ofChoice(
              "idHashingAlgorithm",
              List.of("NONE", "SHA256", "SHA512"),
              "Hash ids. With NONE, only an empty id or one over 512 bytes is hashed, by SHA256."));
  static final ConfigOption<Boolean> CONDITIONAL_ID_HASHING =
      CATALOG.addOption(
          ofBoolean("conditionalIdHashing", false, "Hash only an empty id or one over 512 bytes."));

  static final ConfigOption<Integer> BULK_ACTIONS =
      CATALOG.addOption(
          ofInteger(
              "bulkActions",
              5000,
              -1,
              MAX_INT,
              "The most actions in a bulk request; 0 or -1 leaves it to `bulkSizeInMb`."));
  static final ConfigOption<Integer> BULK_SIZE =
      CATALOG.addOption(
          ofInteger(
              "bulkSizeInMb",
              2,
              -1,
              MAX_INT,
              "The size, in MiB, at which a bulk request is sent; 0, -1 and anything over 5 count as 5."));
  static final ConfigOption<Integer> QUIET_FLUSH_INTERVAL =
      CATALOG.addOption(
          ofInteger(
              "quietFlushIntervalInMs",
              1000,
              1000,
              5000,
              "How often a quiet table is written and refreshed while 20 or more topic partitions receive writes, in milliseconds. A longer interval saves CPU in Elasticsearch, and delays searches and `cdc wait`."));
  static final ConfigOption<Integer> RETRY_BACKOFF =
      CATALOG.addOption(
          ofInteger(
              "retryBackoffInMs",
              100,
              0,
              MAX_INT,
              "The first wait before a retry, in milliseconds. Waits double up to 10 seconds."));

  static final ConfigOption<Boolean> COMPRESSION =
      CATALOG.addOption(
          ofBoolean("compressionEnabled", false, "Compress requests and responses with gzip."));
  static final ConfigOption<Integer> CONNECT_TIMEOUT =
      CATALOG.addOption(
          ofInteger(
              "connectTimeoutInMs",
              5000,
              0,
              MAX_INT,
              "How long to wait for a connection, in milliseconds."));
  static final ConfigOption<Integer> IDLE_TIMEOUT =
      CATALOG.addOption(
          ofInteger(
              "connectionIdleTimeoutInMs",
              30_000,
              0,
              MAX_INT,
              "How long an idle connection may be used again, in milliseconds. 0 sets no limit."));
  static final ConfigOption<Integer> SOCKET_TIMEOUT =
      CATALOG.addOption(
          ofInteger(
              "socketTimeoutInMs",
              60_000,
              0,
              MAX_INT,
              "How long to wait for a response, in milliseconds."));

  static final ConfigOption<Boolean> SSL_ENABLED =
      CATALOG.addOption(
          ofBoolean(
              "ssl.enabled",
              false,
              "Refuse a URL without TLS. An https URL uses the `ssl` settings in any case."));
  static final ConfigOption<String> SSL_PROVIDER =
      CATALOG.addOption(ofString("ssl.provider", "The Java security provider for TLS."));
  static final ConfigOption<Boolean> SSL_HOSTNAME_VERIFICATION =
      CATALOG.addOption(
          ofBoolean(
              "ssl.hostnameVerification",
              true,
              "Check that the server's certificate names its host."));
  static final ConfigOption<Boolean> SSL_TRUST_ALL =
      CATALOG.addOption(
          ofBoolean("ssl.disableCertificateValidation", false, "Trust any certificate."));
  static final ConfigOption<String> TRUSTSTORE =
      CATALOG.addOption(
          ofSecret(
              "ssl.truststorePath",
              "A JKS or PKCS12 file of trusted certificates, or `base64:<content>`. By default the JVM's."));
  static final ConfigOption<String> TRUSTSTORE_PASSWORD =
      CATALOG.addOption(ofSecret("ssl.truststorePassword", "The trust store's password."));
  static final ConfigOption<String> KEYSTORE =
      CATALOG.addOption(
          ofSecret(
              "ssl.keystorePath",
              "A JKS or PKCS12 file with the client's certificate and key, or `base64:<content>`."));
  static final ConfigOption<String> KEYSTORE_PASSWORD =
      CATALOG.addOption(
          ofSecret("ssl.keystorePassword", "The password of the key store and its key."));
  static final ConfigOption<List<String>> CIPHER_SUITES =
      CATALOG.addOption(
          ofList("ssl.cipherSuites", "The cipher suites to offer. By default the JVM's."));
  static final ConfigOption<List<String>> PROTOCOLS =
      CATALOG.addOption(
          ofList("ssl.protocols", "The TLS versions to offer. By default the JVM's."));

  static {
    String retryNotice = "A refused request is retried until it succeeds.";
    CATALOG.addOption(
        ofObsolete("compatibilityMode", "The same requests suit Elasticsearch and OpenSearch."));
    CATALOG.addOption(
        ofObsolete(
            "createIndexIfNeeded",
            "A missing index is always created, with its mapping, before the first write would create it with none."));
    CATALOG.addOption(ofObsolete("typeName", "Indices no longer have types."));
    CATALOG.addOption(ofObsolete("bulkEnabled", "Writes always go in bulk."));
    CATALOG.addOption(
        ofObsolete(
            "bulkFlushIntervalInMs",
            "A bulk is sent as soon as no more events are waiting; see `quietFlushIntervalInMs` for the exception."));
    CATALOG.addOption(
        ofObsolete(
            "bulkConcurrentRequests",
            "Each topic partition has up to two bulks in flight, with no id in common."));
    CATALOG.addOption(ofObsolete("maxRetries", retryNotice));
    CATALOG.addOption(ofObsolete("maxRetryTimeInSec", retryNotice));
    CATALOG.addOption(
        ofObsolete(
            "connectionRequestTimeoutInMs",
            "The pool has a connection for every request in flight."));
  }

  private SinkOptions() {}

  private static ConfigOption<Integer> createOptionalNumber(
      String name, int min, String description) {
    return ConfigOption.of(
        name,
        "a whole number from " + min + " up",
        text -> {
          int value = Integer.parseInt(text.replaceFirst("\\.0$", ""));
          if (value < min) {
            throw new IllegalArgumentException();
          }
          return value;
        },
        description);
  }

  private static String parseRegion(String text) {
    if (!text.matches("[a-z]+(-[a-z]+)+-\\d+")) {
      throw new IllegalArgumentException();
    }
    return text;
  }

  private static List<URI> parseUrls(String text) {
    List<URI> urls =
        Arrays.stream(text.split(",", -1)).map(String::strip).map(URI::create).toList();
    for (URI url : urls) {
      if (!String.valueOf(url.getScheme()).matches("https?")
          || url.getHost() == null
          || url.getUserInfo() != null) {
        throw new IllegalArgumentException();
      }
    }
    return urls;
  }
}
