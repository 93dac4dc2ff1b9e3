/** The release of Wakeline, and the server releases that it supports. */
@NullMarked
package io.wakeline.version;

import org.jspecify.annotations.NullMarked;
