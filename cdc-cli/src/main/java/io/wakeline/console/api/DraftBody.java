package io.wakeline.console.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.admin.AdminServices;
import io.wakeline.admin.apply.ApplyPlan;
import io.wakeline.admin.apply.ApplyRequest;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.inspect.DefinitionDraft;
import io.wakeline.console.http.HttpStatusException;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition in a request, as either {@code definition} or {@code yaml}.
 *
 * @param revision for {@code apply}: the stored revision that the caller's plan was based on
 */
record DraftBody(@Nullable ObjectNode definition, @Nullable String yaml, @Nullable Long revision) {

  DefinitionDraft parseDraft(CassandraTableName table) {
    if (yaml != null && definition == null) {
      return DefinitionDraft.fromYaml(table, yaml);
    } else if (definition != null && yaml == null) {
      return DefinitionDraft.fromJson(table, definition);
    }
    throw new HttpStatusException(HttpStatus.BAD_REQUEST_400, "Give either definition or yaml.");
  }

  ApplyPlan createPlan(AdminServices services, CassandraTableName table) {
    DefinitionDraft draft = parseDraft(table);
    return services
        .getApplyPlanner(draft.declaredTables())
        .createPlan(new ApplyRequest(services.getCassandra().resolveTableName(table), true, null));
  }
}
