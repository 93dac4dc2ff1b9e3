/** The schemas and values of row topics, and their conversion from a data topic's. */
@NullMarked
package io.wakeline.row;

import org.jspecify.annotations.NullMarked;
