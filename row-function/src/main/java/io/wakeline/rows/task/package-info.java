/** Applies a data topic to the store, and publishes the resulting changes. */
@NullMarked
package io.wakeline.rows.task;

import org.jspecify.annotations.NullMarked;
