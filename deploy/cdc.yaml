# Settings for ./cdc. Copy this file, and pass it with --config or $WAKELINE_CONFIG.
# As it stands it equals the defaults. All settings are in docs/settings.md.
#
# `apply` and `enable` also give the source and sink sections to the connectors that they create. So
# the functions worker must be able to use the same addresses, files and variables. A secret in those
# sections must be a reference, ${file:PATH} or ${env:NAME}.

pulsar:
  serviceUrl: pulsar://127.0.0.1:6650
  webServiceUrl: http://127.0.0.1:8080
  # token: ${file:/etc/wakeline/pulsar-token}
  # tlsTrustCertsFilePath: /etc/wakeline/ca.pem
  # sinkSecrets: # Kubernetes secrets, as variables of a new sink's pods
  #   SEARCH_KEY: {path: search-login, key: api-key}

# The command's own credentials, which no connector receives. Default: those of source and sink.
login:
  # cassandra:
  #   username: operator
  #   password: ${file:/etc/wakeline/operator-password}

source:
  contactPoints: [127.0.0.1]
  port: 9042
  # auth:
  #   username: ${env:CASSANDRA_USER}
  #   password: ${file:/etc/wakeline/cassandra-password}
  # ssl:
  #   provider: JDK
  #   truststore.path: /etc/wakeline/truststore.p12
  #   truststore.password: ${file:/etc/wakeline/truststore-password}

sink:
  elasticSearchUrl: http://127.0.0.1:9200
  # apiKey: ${file:/etc/wakeline/elasticsearch-key}
  # aws.region: eu-west-1

# What `./cdc plan` and `./cdc apply` act on; see docs/table-definitions.md.
tables:
  # shop.*: {}
  # shop.products:
  #   excludeColumns: [owner_email]
  #   index:
  #     name: products
  #     filter: row.active
  #     fields:
  #       title: {from: name}
