package io.wakeline.admin.plan;

import io.wakeline.admin.client.ConnectorId;
import java.util.HashMap;
import java.util.Map;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.common.functions.FunctionConfig;
import org.apache.pulsar.common.io.SinkConfig;
import org.apache.pulsar.common.io.SourceConfig;
import org.jspecify.annotations.Nullable;

/**
 * An update of one connector. The worker keeps the fields that the request omits, including the
 * secrets, except for a sink's subscription position.
 *
 * @param settings the replacement of all settings, or null to keep them
 * @param archive the location of the new archive, or null to keep it
 */
record ConnectorUpdateRequest(
    ConnectorId id, @Nullable Map<String, String> settings, @Nullable String archive) {

  /**
   * Sends the request with the URL {@code location} if {@code isFetchedByWorker} is true, and
   * otherwise with the content of the file {@code location}, if that is not null. The branches are
   * alike, but Pulsar's three APIs have no common supertype.
   */
  void submit(PulsarAdmin admin, @Nullable String location, boolean isFetchedByWorker)
      throws PulsarAdminException {
    Map<String, Object> configs = settings == null ? null : new HashMap<>(settings);
    switch (id.kind()) {
      case SINK -> {
        SinkConfig currentConfig = admin.sinks().getSink(id.tenant(), id.namespace(), id.name());
        SinkConfig config =
            SinkConfig.builder()
                .tenant(id.tenant())
                .namespace(id.namespace())
                .name(id.name())
                .archive(archive)
                .configs(configs)
                // The worker reads an omitted value as Latest.
                .sourceSubscriptionPosition(currentConfig.getSourceSubscriptionPosition())
                .build();
        if (isFetchedByWorker) {
          admin.sinks().updateSinkWithUrl(config, location);
        } else {
          admin.sinks().updateSink(config, location);
        }
      }
      case SOURCE -> {
        SourceConfig config =
            SourceConfig.builder()
                .tenant(id.tenant())
                .namespace(id.namespace())
                .name(id.name())
                .archive(archive)
                .configs(configs)
                .build();
        if (isFetchedByWorker) {
          admin.sources().updateSourceWithUrl(config, location);
        } else {
          admin.sources().updateSource(config, location);
        }
      }
      case FUNCTION -> {
        FunctionConfig config =
            FunctionConfig.builder()
                .tenant(id.tenant())
                .namespace(id.namespace())
                .name(id.name())
                .jar(archive)
                .userConfig(configs)
                .build();
        if (isFetchedByWorker) {
          admin.functions().updateFunctionWithUrl(config, location);
        } else {
          admin.functions().updateFunction(config, location);
        }
      }
    }
  }
}
