/** The console's HTTP layer: the guards of every request, routing, and error responses. */
@NullMarked
package io.wakeline.console.http;

import org.jspecify.annotations.NullMarked;
