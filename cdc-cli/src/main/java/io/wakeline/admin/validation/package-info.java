/**
 * The stored results of continuous validation: their format, their schedule, and their topic. The
 * console writes them, and the status reads them.
 */
@NullMarked
package io.wakeline.admin.validation;

import org.jspecify.annotations.NullMarked;
