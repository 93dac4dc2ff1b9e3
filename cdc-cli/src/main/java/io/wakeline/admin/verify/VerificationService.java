package io.wakeline.admin.verify;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.SignalSender;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.position.RowPositionEncoder;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** Compares tables with their indexes, and repairs the differences on request. */
public final class VerificationService implements TargetVerifier {
  private final CassandraGateway cassandra;
  private final TableRowReaderFactory rowReaders;
  private final SearchGatewayPool searchGateways;
  private final DifferenceRechecker rechecker;
  private final SignalSender signalSender;

  public VerificationService(
      CassandraGateway cassandra,
      TableRowReaderFactory rowReaders,
      SearchGatewayPool searchGateways,
      DifferenceRechecker rechecker,
      SignalSender signalSender) {
    this.cassandra = cassandra;
    this.rowReaders = rowReaders;
    this.searchGateways = searchGateways;
    this.rechecker = rechecker;
    this.signalSender = signalSender;
  }

  @Override
  public VerificationResult verifyTable(
      VerificationRequest request, Consumer<DocumentDifference> differenceConsumer) {
    return countDifferences(createVerifier(request), differenceConsumer);
  }

  @Override
  public VerificationResult planRepair(
      VerificationRequest request,
      ResyncSignal repairSignal,
      Consumer<DocumentDifference> differenceConsumer) {
    TableVerifier verifier = createVerifier(request);
    return countDifferences(
        verifier,
        differenceConsumer.andThen(
            difference -> {
              String rowPosition = difference.rowPosition();
              if (rowPosition != null) {
                repairSignal.addToken(RowPositionEncoder.decodeToken(rowPosition));
              } else {
                // No sweep covers a document without a row position, but the engine can reselect
                // the row that its ID encodes.
                verifier.parseRowKey(difference.documentId()).ifPresent(repairSignal::addRow);
              }
            }));
  }

  @Override
  public VerificationResult repairTable(
      VerificationRequest request,
      ResyncSignal repairSignal,
      Consumer<DocumentDifference> differenceConsumer) {
    cassandra.requireCdc(request.pipeline().table());
    signalSender.sendResync(request.pipeline(), repairSignal);
    TableVerifier verifier = createVerifier(request);
    verifier.awaitSinkWatermark();
    return countDifferences(verifier, differenceConsumer);
  }

  private TableVerifier createVerifier(VerificationRequest request) {
    if (!request.pipeline().hasIndex()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "The definition of %s has index: false, so there is no index to compare."
              .formatted(request.pipeline().table()));
    }
    return new TableVerifier(
        cassandra, rowReaders, searchGateways.getGateway(request.pipeline()), rechecker, request);
  }

  private static VerificationResult countDifferences(
      TableVerifier verifier, Consumer<DocumentDifference> differenceConsumer) {
    Map<DocumentDifference.Kind, Long> countsByKind = new EnumMap<>(DocumentDifference.Kind.class);
    long rowCount =
        verifier.findDifferences(
            differenceConsumer.andThen(
                difference -> countsByKind.merge(difference.kind(), 1L, Long::sum)));
    return new VerificationResult(rowCount, countsByKind);
  }
}
