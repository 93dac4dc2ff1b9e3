/**
 * The console's JSON API. Each route parses a request, calls an admin service, and returns its
 * result.
 */
@NullMarked
package io.wakeline.console.api;

import org.jspecify.annotations.NullMarked;
