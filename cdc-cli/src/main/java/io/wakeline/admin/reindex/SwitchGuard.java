package io.wakeline.admin.reindex;

import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.admin.verify.VerificationRequest;
import io.wakeline.admin.verify.VerificationResult;
import io.wakeline.admin.verify.VerificationService;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Decides whether a standby generation may replace the live one. */
public final class SwitchGuard {
  private static final int MAX_EXAMPLE_COUNT = 5;

  private final SearchGatewayPool searchGateways;
  private final VerificationService verification;
  private final GenerationWaiter waiter;

  public SwitchGuard(
      SearchGatewayPool searchGateways, VerificationService verification, GenerationWaiter waiter) {
    this.searchGateways = searchGateways;
    this.verification = verification;
    this.waiter = waiter;
  }

  /** Throws if no new generation can take the place of the live one in {@code pipeline}. */
  void requireReplaceable(TablePipeline pipeline) {
    for (TablePipeline sinkPipeline : pipeline.listSinkPipelines()) {
      SearchGateway search = searchGateways.getGateway(sinkPipeline);
      if (search.getSettings().isAppendOnly()) {
        throw new AdminException(
            ErrorKind.INVALID_INPUT,
            "With keyIgnore, the index is a log of events, which a snapshot cannot rebuild.");
      }
      TableIndex index = search.findIndex(pipeline.table()).orElse(null);
      if (index != null
          && (!index.isOwner() || search.callWithClient(client -> index.containsOtherTables()))) {
        throw new AdminException(
            ErrorKind.FAILED,
            "The index %s also holds other tables, which a reindex of %s would take from its readers. Give each table its own index."
                .formatted(index.getName(), pipeline.table()));
      }
    }
  }

  /**
   * Returns each reason not to switch to the generation of {@code standby}, which must be complete.
   */
  List<String> findObjections(TablePipeline standby, Duration timeout, ProgressListener listener) {
    List<String> objections = new ArrayList<>();
    for (TablePipeline sinkPipeline : standby.listSinkPipelines()) {
      List<String> lostOptions =
          searchGateways
              .getGateway(sinkPipeline)
              .callWithClient(
                  client -> client.findLostCustomizations(standby.table().toSinkName()));
      if (!lostOptions.isEmpty()) {
        objections.add(
            "It lacks what was added to the live index outside its definition: %s. Declare settings and mappings under index in the config file, and run ./cdc apply."
                .formatted(String.join(", ", lostOptions)));
      }
      List<String> examples = new ArrayList<>();
      VerificationResult result =
          verification.verifyTable(
              new VerificationRequest(sinkPipeline, timeout, /* requiresRecheck= */ true, listener),
              difference -> {
                if (examples.size() < MAX_EXAMPLE_COUNT) {
                  examples.add(difference.kind() + " " + difference.documentId());
                }
              });
      if (result.getDifferenceCount() == 0) {
        listener.onNotice(
            "Generation %d equals the table: %s compared."
                .formatted(
                    standby.generation().number(),
                    UnitFormat.formatCount(result.rowCount(), "row")));
      } else {
        objections.add(
            "It has %s from the table, such as: %s.%s"
                .formatted(
                    UnitFormat.formatCount(result.getDifferenceCount(), "difference"),
                    String.join(", ", examples),
                    waiter
                        .findRejection(standby)
                        .map(reason -> " It last rejected a row with: " + reason)
                        .orElse("")));
      }
    }
    return objections;
  }
}
