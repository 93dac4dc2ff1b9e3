name: wakeline-elasticsearch
description: Keeps Elasticsearch or OpenSearch indices equal to their Cassandra tables (release 0.1.0)
sinkClass: io.wakeline.sink.ElasticsearchSink
sinkConfigClass: io.wakeline.ConnectorConfig
