#include "places.h"

#include "folders.h"
#include "platform.h"

#include <algorithm>

namespace ggml_hip {

namespace {

class Places {
public:
    // Whoever starts a privileged program chooses its variables and, with a hard link, its folder.
    enum Source { administrator, user };

    void add(const char * origin, Source source, const std::vector<fs::path> & folders) {
        for (const fs::path & folder : folders) {
            const char * objection = source == user && is_privileged() ? "the program runs with raised privileges"
                                   : !folder.is_absolute()             ? "it is not an absolute path"
                                                                       : "";
            const auto repeats = [&](const Place & other) {
                const bool both_searched = other.objection.empty() && !*objection;
                return both_searched ? is_same_file(other.folder, folder)
                                     : other.folder == folder && other.objection == objection;
            };
            if (std::none_of(all.begin(), all.end(), repeats)) {
                all.push_back({origin, folder, objection});
            }
        }
    }

    std::vector<Place> all;
};

bool may_be_examined(const fs::path & path) {
    return path.is_absolute() && !is_privileged();
}

std::vector<fs::path> folders_under(const fs::path & root) {
    std::vector<fs::path> folders;
    for (const fs::path & folder : folders_of_install(root)) {
        if (may_be_examined(root) && is_folder(folder)) {
            folders.push_back(folder);
        }
    }
    return folders;
}

}

std::vector<Place> places_for(const LibraryName & name, const fs::path & rocm_folder) {
    Places places;
    // People also name the library itself, or ROCm's root.
    for (const fs::path & item : listed_in(origins::setting)) {
        std::error_code error;
        const bool is_file = may_be_examined(item) && fs::is_regular_file(item, error);
        places.add(origins::setting, Places::user, {is_file ? item.parent_path() : item});
        places.add(origins::setting, Places::user, folders_under(item));
    }
    for (const fs::path & folder : program_folders()) {
        places.add(origins::program, Places::user, {folder});
        // `cargo ggml-hip bundle` writes this one.
        if (may_be_examined(folder) && is_present(folder / "rocm/CONTENTS.txt")) {
            places.add(origins::program, Places::user, {folder / "rocm"});
        }
    }
    if (!rocm_folder.empty()) {
        places.add(origins::rocm, Places::administrator, {rocm_folder});
    }
    places.add(origins::system, Places::administrator, system_folders(name.stem));
    for (const char * variable : {"ROCM_PATH", "HIP_PATH"}) {
        for (const fs::path & root : listed_in(variable)) {
            const std::vector<fs::path> folders = folders_under(root);
            places.add(variable, Places::user, folders.empty() ? std::vector{folders_of_install(root)[0]} : folders);
        }
    }
    places.add(origins::usual, Places::administrator, usual_folders());
    return places.all;
}

}
