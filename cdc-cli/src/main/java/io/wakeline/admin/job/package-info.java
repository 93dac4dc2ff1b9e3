/** Runs long operations in the background, and retains their progress for later requests. */
@NullMarked
package io.wakeline.admin.job;

import org.jspecify.annotations.NullMarked;
