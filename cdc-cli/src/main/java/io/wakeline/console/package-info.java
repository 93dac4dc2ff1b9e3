/**
 * The web console: it starts the HTTP server on the admin services. Its pages are resources in
 * {@code web}.
 */
@NullMarked
package io.wakeline.console;

import org.jspecify.annotations.NullMarked;
