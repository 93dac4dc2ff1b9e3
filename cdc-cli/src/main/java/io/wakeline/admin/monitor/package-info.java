/**
 * The background work of a console: the shared status poll, its history, the Prometheus metrics,
 * and continuous validation.
 */
@NullMarked
package io.wakeline.admin.monitor;

import org.jspecify.annotations.NullMarked;
