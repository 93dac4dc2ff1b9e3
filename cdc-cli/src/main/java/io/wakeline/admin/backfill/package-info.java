/** Has the engine publish a table's rows again. */
@NullMarked
package io.wakeline.admin.backfill;

import org.jspecify.annotations.NullMarked;
