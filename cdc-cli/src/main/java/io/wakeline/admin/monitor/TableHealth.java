package io.wakeline.admin.monitor;

import com.fasterxml.jackson.annotation.JsonValue;
import io.wakeline.admin.status.DiagnosticResult;
import io.wakeline.admin.status.TableDiagnosis;

/** The health of a table in one word. */
public enum TableHealth {
  HEALTHY("healthy"),
  UNHEALTHY("unhealthy"),
  PAUSED("paused"),
  CDC_OFF("off"),
  /** The table could not be read completely, and no problem is known. */
  UNKNOWN("unknown");

  private final String wireName;

  TableHealth(String wireName) {
    this.wireName = wireName;
  }

  static TableHealth of(TableDiagnosis diagnosis) {
    if (diagnosis.healthy()) {
      return HEALTHY;
    } else if (diagnosis.report().definition().isPaused()) {
      return PAUSED;
    }
    return DiagnosticResult.hasNoProblems(diagnosis.findings()) ? UNKNOWN : UNHEALTHY;
  }

  @JsonValue
  public String getWireName() {
    return wireName;
  }
}
