package io.wakeline.admin.client;

import java.util.List;

/**
 * The connectors on the functions worker that concern Wakeline's topics.
 *
 * @param connectors Wakeline's sources, functions and sinks
 * @param stockSinks the sinks of Apache Pulsar's distribution, which this command never changes
 */
record ConnectorInventory(List<DeployedConnector> connectors, List<DeployedConnector> stockSinks) {}
