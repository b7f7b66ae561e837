#include "places.h"

#include "../runtime/text.h"
#include "folders.h"
#include "platform.h"

#include <algorithm>
#include <fstream>
#include <mutex>

// The build defines it in an object of its own. It is empty without the pinned toolchain, and in a bundle.
extern "C" const char ggml_hip_toolchain_runtime[];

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

// `cargo ggml-hip bundle` writes this list last.
constexpr const char * bundles_list = "rocm/CONTENTS.txt";

std::vector<fs::path> bundle_in(const fs::path & folder) {
    return may_be_examined(folder) && is_present(folder / bundles_list) ? std::vector{folder / "rocm"} : std::vector<fs::path>();
}

// A package has the program in usr/bin, and the rest of its bundle in a folder of usr/lib. Other programs have theirs
// there too, so the bundle must list this one, unless its folder has the program's name.
std::vector<fs::path> packaged_bundle_of(const fs::path & program) {
    const std::string row = "  " + to_text(program.filename());
    for (const fs::path & folder : may_be_examined(program) ? entries_in(program.parent_path().parent_path() / "lib") : std::set<fs::path>()) {
        std::ifstream list(folder / bundles_list);
        for (std::string line; std::getline(list, line);) {
            const bool lists_it = line.size() > row.size() && line.compare(line.size() - row.size(), row.size(), row) == 0;
            if (lists_it || folder.filename() == program.filename()) {
                return {folder / "rocm"};
            }
        }
    }
    return {};
}

// People name the library itself, its folder, ROCm's root, or a bundle.
void add_named(Places & places, const char * origin, Places::Source source, const fs::path & item) {
    std::error_code error;
    const bool is_file = may_be_examined(item) && fs::is_regular_file(item, error);
    places.add(origin, source, {is_file ? item.parent_path() : item});
    places.add(origin, source, bundle_in(item));
    places.add(origin, source, folders_under(item));
}

struct AppFolders {
    std::mutex mutex;
    std::vector<fs::path> all;
    bool are_read = false;

    std::vector<fs::path> read() {
        const std::lock_guard lock(mutex);
        are_read = true;
        return all;
    }
};

}

std::vector<Place> places_for(const LibraryName & name, const fs::path & rocm_folder) {
    Places places;
    for (const fs::path & item : listed_in(origins::setting)) {
        add_named(places, origins::setting, Places::user, item);
    }
    for (const fs::path & item : process_wide<AppFolders>().read()) {
        add_named(places, origins::app, Places::administrator, item);
    }
    for (const fs::path & program : program_files()) {
        places.add(origins::program, Places::user, {program.parent_path()});
        places.add(origins::program, Places::user, bundle_in(program.parent_path()));
        places.add(origins::program, Places::user, packaged_bundle_of(program));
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
    // A program that was built with the pinned toolchain runs on that machine as it is.
    if (const fs::path runtime = fs::u8path(ggml_hip_toolchain_runtime); !runtime.empty()) {
        places.add(origins::toolchain, Places::user, {runtime});
    }
    return places.all;
}

}

bool ggml_hip_add_library_folder(const char * folder) {
    ggml_hip::AppFolders & folders = ggml_hip::process_wide<ggml_hip::AppFolders>();
    const std::lock_guard lock(folders.mutex);
    folders.all.push_back(ggml_hip::fs::u8path(folder));
    return !folders.are_read;
}
