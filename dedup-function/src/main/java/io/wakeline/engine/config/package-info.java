/** The settings of the source and the function. */
@NullMarked
package io.wakeline.engine.config;

import org.jspecify.annotations.NullMarked;
