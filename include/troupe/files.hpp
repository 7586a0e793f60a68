#pragma once

#include <filesystem>
#include <string_view>

#include <troupe/error.hpp>

namespace troupe {

/// Who may read and write a file that did not exist before. On Windows its folder decides that.
enum class NewFile : bool {
  Usual,    ///< Whoever the process's umask allows.
  Private,  ///< Only its owner.
};

/// Gives a file these bytes, whole or not at all, and syncs it to the disk. A symbolic link is followed, even to a
/// file that does not exist yet. A file keeps its permissions, and its owner and group as far as the process may set
/// them. Throws `Io`, and the file is then as it was. On Windows a file keeps its access list, a link is followed
/// only to a file that exists, and a file that another program has open is waited for, for a second.
void replace_file(const std::filesystem::path& path, std::string_view bytes, NewFile access = NewFile::Usual);

}  // namespace troupe
