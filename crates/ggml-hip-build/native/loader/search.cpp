#include "search.h"

#include "../runtime/text.h"
#include "folders.h"

#include <hip/hip_version.h>

#include <algorithm>
#include <mutex>

namespace ggml_hip {

// HIP 6 and 7 agree in every function and struct that we use. No other pair has been checked.
constexpr int interchangeable_major = HIP_VERSION_MAJOR == 6 ? 7 : HIP_VERSION_MAJOR == 7 ? 6 : 0;

const LibraryName hip_name = {"HIP", "amdhip64", HIP_VERSION_MAJOR, interchangeable_major};

int loaded_hip_major = HIP_VERSION_MAJOR;

namespace {

// The attempts of all searches, for the report.
struct Journal {
    std::mutex mutex;
    std::vector<Attempt> attempts;
};

// Each search passes the same forbidden places, and rocBLAS is looked for once for each kind of GPU.
bool is_repeat(const Attempt & one, const Attempt & other) {
    return one.path == other.path && one.outcome == other.outcome && one.detail == other.detail &&
           (one.library == other.library || one.outcome == GGML_HIP_SKIPPED);
}

// The major version of a second HIP that the library would bring in beside the program's own, or 0.
int other_hip_needed_by(const Candidate & candidate) {
    for (const std::string & need : candidate.linkage.needs) {
        const int major = hip_name.major_in(need);
        if (major != 0 && major != loaded_hip_major && !hip_name.matches(file_name_of(candidate.file))) {
            return major;
        }
    }
    return 0;
}

}

std::vector<Attempt> attempts_so_far() {
    const std::lock_guard lock(process_wide<Journal>().mutex);
    return process_wide<Journal>().attempts;
}

Search::Search(const LibraryName & name, const std::vector<Place> & all) : name(name) {
    for (const fs::path & file : loaded_files()) {
        if (name.matches(file_name_of(file))) {
            found.push_back({origins::process, file, {}});
        }
    }
    if (found.empty()) {
        places.assign(all.begin(), all.end());
    }
}

void Search::look_in(const Place & place) {
    if (!place.objection.empty()) {
        return record(place.origin, place.folder, GGML_HIP_SKIPPED, place.objection);
    }
    // Most names are links to one file. The usual one comes first, and works where a folder cannot be listed.
    std::vector<fs::path> files = entries_with(place.folder, name.stem);
    if (name.other_major) {
        files.insert(files.begin(), place.folder / name.of_other_major().file_name());
    }
    files.insert(name.major ? files.begin() : files.end(), place.folder / name.file_name());
    for (const fs::path & file : files) {
        std::error_code error;
        const auto is_it = [&](const Candidate & other) { return is_same_file(other.file, file); };
        if (name.matches(file_name_of(file)) && fs::is_regular_file(file, error) &&
            std::none_of(found.begin(), found.end(), is_it)) {
            found.push_back({place.origin, file, {}});
        }
    }
    if (found.empty()) {
        record(place.origin, place.folder, GGML_HIP_ABSENT, "");
    }
}

std::optional<Candidate> Search::next() {
    while (!found.empty() || !places.empty()) {
        if (found.empty()) {
            look_in(places.front());
            places.pop_front();
            continue;
        }
        Candidate candidate = found.front();
        found.pop_front();
        const std::optional<Linkage> linkage = read_linkage(candidate.file);
        // A loaded library's file may have been replaced or removed since.
        if (!linkage && candidate.origin != origins::process) {
            turn_down(candidate, GGML_HIP_UNLOADABLE, "it is unreadable, cut short, or not a 64-bit library");
            continue;
        }
        candidate.linkage = linkage.value_or(Linkage());
        // People link one version's name to another's file, so the name inside it counts first.
        const int inner = name.major_in(candidate.linkage.name);
        candidate.major = inner ? inner : name.major_in(file_name_of(candidate.file));
        if (candidate.major != 0 && !name.accepts(candidate.major)) {
            const std::string title = name.title + std::string(" ");
            turn_down(
                candidate, GGML_HIP_WRONG_VERSION,
                "it is " + title + std::to_string(candidate.major) + ", and this program needs " + title + name.versions());
        } else if (const int other = other_hip_needed_by(candidate)) {
            turn_down(
                candidate, GGML_HIP_WRONG_VERSION,
                "it needs HIP " + std::to_string(other) + ", and HIP " + std::to_string(loaded_hip_major) + " is in use");
        } else {
            return candidate;
        }
    }
    return std::nullopt;
}

void Search::turn_down(const Candidate & candidate, ggml_hip_outcome outcome, const std::string & detail) {
    record(candidate.origin, candidate.file, outcome, detail);
}

std::optional<SharedLibrary> Search::load(const Candidate & candidate, const Bind & bind) {
    const Loaded loaded = load_library(candidate.file, bind);
    record(candidate.origin, candidate.file, loaded.library ? GGML_HIP_LOADED : GGML_HIP_UNLOADABLE, loaded.error);
    return loaded.library;
}

void Search::record(
    const std::string & origin, const fs::path & path, ggml_hip_outcome outcome, const std::string & why) {
    attempts.push_back({name.title, origin, to_text(path), outcome, why});
    const std::lock_guard lock(process_wide<Journal>().mutex);
    std::vector<Attempt> & all = process_wide<Journal>().attempts;
    const auto repeats_it = [&](const Attempt & other) { return is_repeat(other, attempts.back()); };
    if (std::none_of(all.begin(), all.end(), repeats_it)) {
        all.push_back(attempts.back());
    }
}

const Attempt * Search::first_refusal(std::optional<ggml_hip_outcome> outcome) const {
    const auto refusal = std::find_if(attempts.begin(), attempts.end(), [&](const Attempt & attempt) {
        return outcome ? attempt.outcome == *outcome : attempt.outcome >= GGML_HIP_WRONG_VERSION;
    });
    return refusal == attempts.end() ? nullptr : &*refusal;
}

std::string Search::failure() const {
    if (const Attempt * refusal = first_refusal()) {
        return describe_refusal(*refusal);
    }
    std::vector<std::string> folders;
    for (const Attempt & attempt : attempts) {
        // The system's path can be long, so the message leaves its folders to the doctor.
        const std::string folder = attempt.origin == origins::system ? "the system's library path" : attempt.path;
        if (attempt.outcome == GGML_HIP_ABSENT && std::count(folders.begin(), folders.end(), folder) == 0) {
            folders.push_back(folder);
        }
    }
    const std::string short_name = on_windows ? name.of_other_major().file_name() : "." + std::to_string(name.other_major);
    const std::string other = name.other_major ? " or " + short_name : "";
    return name.file_name() + other + " was not found in " + comma_separated(folders, ", ");
}

std::string describe_refusal(const Attempt & attempt) {
    if (attempt.outcome == GGML_HIP_NOT_USED) {
        return attempt.detail;
    }
    const char * verb = attempt.outcome == GGML_HIP_WRONG_VERSION ? " is refused: " : " cannot be loaded: ";
    return attempt.path + verb + attempt.detail;
}

}
