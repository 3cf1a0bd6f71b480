// The symbols that tie the archive to its link flags.
#pragma once

extern "C" {

/// Named by --undefined, which pulls in the whole runtime wherever the archive is on the link line.
extern const char cuctor_runtime_v1;

/// The same for the wrappers of operator new, which a shared library on the line may have as well.
extern const char cuctor_operator_new;

/// Defined only as the target of a --wrap, so that a link without the flags fails with this name
/// instead of giving a program whose launches go unseen. Hidden, so that a shared library fails
/// too.
__attribute__((visibility("hidden"))) void cuctor_needs_the_link_flags_printed_by_cuctor_libs();
}
