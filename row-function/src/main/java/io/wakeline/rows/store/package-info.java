/** The local copy of the row topics. It is a cache, which is rebuilt from those topics. */
@NullMarked
package io.wakeline.rows.store;

import org.jspecify.annotations.NullMarked;
