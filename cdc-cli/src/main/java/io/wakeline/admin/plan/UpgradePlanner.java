package io.wakeline.admin.plan;

import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.ConnectorState;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.text.UnitFormat;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * Plans the upgrade of every connector to this release. The readers of a data topic precede its
 * engine, which may write what an older reader does not understand. A step fails unless its
 * connector runs again, so a faulty archive stops one connector and not all.
 */
public final class UpgradePlanner {
  /**
   * How long a connector must keep running. The worker reports an instance as running while it is
   * still being opened, which fails for an invalid setting.
   */
  private static final Duration STABLE_PERIOD = Duration.ofSeconds(5);

  private final PulsarGateway pulsar;
  private final ConnectorAdmin connectorAdmin;
  private final UpgradeArchiveSelector archiveSelector;

  public UpgradePlanner(
      PulsarGateway pulsar, ConnectorAdmin connectorAdmin, UpgradeArchiveSelector archiveSelector) {
    this.pulsar = pulsar;
    this.connectorAdmin = connectorAdmin;
    this.archiveSelector = archiveSelector;
  }

  /**
   * Returns one step for each connector, which waits up to {@code timeout} for it. No connector is
   * skipped, because a running one can be older than the file at its archive's location.
   */
  public List<PlanStep> planSteps(Duration timeout) {
    return connectorAdmin.listConnectors().stream()
        .sorted(Comparator.comparingInt(UpgradePlanner::getUpgradeRank))
        .map(archiveSelector::selectUpgrade)
        .map(upgrade -> planStep(upgrade, timeout))
        .toList();
  }

  private static int getUpgradeRank(DeployedConnector connector) {
    if (connector.kind() == DeployedConnector.Kind.SINK) {
      return 0;
    }
    return connector.isRowFunction() ? 1 : 2;
  }

  private PlanStep planStep(ArchiveUpgrade upgrade, Duration timeout) {
    DeployedConnector connector = upgrade.connector();
    String summary = "Upgrade the " + connector;
    return connectorAdmin.getState(connector).isStopped()
        ? new PlanStep(
            summary + ", which stays stopped",
            upgrade.formatCommand(),
            () -> upgrade.replaceArchive(pulsar))
        : new PlanStep(summary, upgrade.formatCommand(), () -> restartUpgraded(upgrade, timeout));
  }

  /**
   * The worker applies an update asynchronously. Without the stop, its status would not tell the
   * old instances from the new.
   */
  private void restartUpgraded(ArchiveUpgrade upgrade, Duration timeout) {
    DeployedConnector connector = upgrade.connector();
    connectorAdmin.stopConnector(connector);
    try {
      if (!new PollingDeadline(timeout)
          .waitUntil(() -> !connectorAdmin.getState(connector).isRunning())) {
        throw createTimeoutException(connector, "stop", timeout);
      }
      upgrade.replaceArchive(pulsar);
    } finally {
      connectorAdmin.startConnector(connector);
    }
    if (!new PollingDeadline(timeout).waitUntil(() -> isRunningSteadily(connector))) {
      throw createTimeoutException(connector, "run again", timeout);
    }
  }

  private boolean isRunningSteadily(DeployedConnector connector) {
    ConnectorState firstState = connectorAdmin.getState(connector);
    return firstState.isRunning()
        && !new PollingDeadline(STABLE_PERIOD)
            .waitUntil(
                () -> {
                  ConnectorState state = connectorAdmin.getState(connector);
                  return !state.isRunning() || state.restartCount() != firstState.restartCount();
                });
  }

  private AdminException createTimeoutException(
      DeployedConnector connector, String expectedAction, Duration timeout) {
    ConnectorState state = connectorAdmin.getState(connector);
    String reason =
        state.startupFailure() == null ? state.error() : state.startupFailure().reason();
    return new AdminException(
        ErrorKind.TIMEOUT,
        "The %s did not %s within %s%s\nThe connectors after it were not upgraded. See: %s"
            .formatted(
                connector,
                expectedAction,
                UnitFormat.formatDuration(timeout),
                reason.isEmpty() ? "." : ": " + reason,
                connector.formatAdminCommand("status")));
  }
}
