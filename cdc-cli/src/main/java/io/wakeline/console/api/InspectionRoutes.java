package io.wakeline.console.api;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.apply.PlanSummary;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.inspect.DefinitionDraft;
import io.wakeline.admin.inspect.TableActivityService;
import io.wakeline.console.http.ApiRequest;
import io.wakeline.console.http.ApiResponse;
import io.wakeline.console.http.ApiRoute;
import java.util.List;

/** The routes that read one table from the servers, and change nothing. */
public final class InspectionRoutes {
  private static final String TABLE_PATH = "/api/v1/tables/{table}";

  private final AdminServices services;
  private final TableActivityService activity;

  public InspectionRoutes(AdminServices services, TableActivityService activity) {
    this.services = services;
    this.activity = activity;
  }

  public List<ApiRoute> listRoutes() {
    return List.of(
        ApiRoute.ofGet(
            TABLE_PATH + "/tail",
            request -> ApiResponse.ofJson(activity.readTail(request.getTable()))),
        ApiRoute.ofGet(
            TABLE_PATH + "/dead-letters",
            request -> ApiResponse.ofJson(activity.listDeadLetters(request.getTable()))),
        ApiRoute.ofGet(TABLE_PATH + "/definition", this::describeTable),
        ApiRoute.ofGet(TABLE_PATH + "/lookup", this::lookUpKey),
        ApiRoute.ofPost(TABLE_PATH + "/draft", this::convertDraft),
        ApiRoute.ofPost(TABLE_PATH + "/preview", this::previewDocument),
        ApiRoute.ofPost(TABLE_PATH + "/plan", this::createPlan));
  }

  private ApiResponse describeTable(ApiRequest request) {
    return ApiResponse.ofJson(services.getPreviewService().describeTable(resolvePipeline(request)));
  }

  private ApiResponse lookUpKey(ApiRequest request) {
    List<String> keyValues = request.getQueryValues("key");
    return ApiResponse.ofJson(
        services.getKeyLookupService().lookUpKey(resolvePipeline(request), keyValues));
  }

  private ApiResponse convertDraft(ApiRequest request) {
    return ApiResponse.ofJson(
        request.readBody(DraftBody.class).parseDraft(request.getTable()).getForms());
  }

  private ApiResponse previewDocument(ApiRequest request) {
    DefinitionDraft draft = request.readBody(DraftBody.class).parseDraft(request.getTable());
    return ApiResponse.ofJson(
        services.getPreviewService().previewDocument(resolvePipeline(request), draft));
  }

  private ApiResponse createPlan(ApiRequest request) {
    return ApiResponse.ofJson(
        PlanSummary.of(request.readBody(DraftBody.class).createPlan(services, request.getTable())));
  }

  private TablePipeline resolvePipeline(ApiRequest request) {
    CassandraTableName table = request.getTable();
    return services.loadPipelines().resolvePipeline(table);
  }
}
