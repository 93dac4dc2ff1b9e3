/** The settings of the row function. */
@NullMarked
package io.wakeline.rows.config;

import org.jspecify.annotations.NullMarked;
