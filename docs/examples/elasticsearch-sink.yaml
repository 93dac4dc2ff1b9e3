# Keeps the index rows-shop.orders equal to shop.orders, with Pulsar's own Elasticsearch sink.
# Store index-template.json first. See docs/row-consumers.md.
#   pulsar-admin sinks create --sink-config-file docs/examples/elasticsearch-sink.yaml
name: orders-index
archive: builtin://elastic_search
inputSpecs:
  persistent://public/astracdc/rows-shop.orders:
    # Update the sink with "false" after its initial load, or it can miss deletes while it lags.
    consumerProperties: {readCompacted: "true"}
sourceSubscriptionPosition: Earliest
retainOrdering: true
processingGuarantees: EFFECTIVELY_ONCE
configs:
  elasticSearchUrl: http://127.0.0.1:9200
  compatibilityMode: ELASTICSEARCH
  schemaEnable: true
  keyIgnore: false
  copyKeyFields: true
  nullValueAction: DELETE
  stripNonPrintableCharacters: false
  idHashingAlgorithm: SHA256
  conditionalIdHashing: true
  bulkEnabled: true
