# Indexes every data topic in the namespace, each into the index <keyspace>.<table>.
# From the repository's root: pulsar-admin sinks create --sink-config-file deploy/pulsar/sink.yaml
tenant: public
namespace: default
name: wakeline-sink
archive: es-sink/target/es-sink.nar
inputSpecs:
  persistent://public/astracdc/data-.*:
    regexPattern: true
    # A pattern's consumer only finds the topics. The sink reads each with a consumer of its own.
    # Leave this out for a single topic.
    consumerProperties:
      startPaused: "true"
sourceSubscriptionName: wakeline-sink
sourceSubscriptionPosition: Earliest
retainOrdering: true
cleanupSubscription: false
configs:
  elasticSearchUrl: http://127.0.0.1:9200
