// Looks for one library, and keeps the record of everywhere that it looked.
#pragma once

#include "places.h"
#include "platform.h"

#include <deque>

namespace ggml_hip {

struct Candidate {
    std::string origin;
    fs::path file;
    Linkage linkage;
    // 0 if neither the file nor its name tells.
    int major = 0;
};

// Files are opened only by absolute path: given a bare name, the system may look in the working directory.
class Search {
public:
    // If the process already has the library, that is the only candidate: two copies would not share their state.
    Search(const LibraryName & name, const std::vector<Place> & places);

    // The next file that is whole, is of a version that is accepted, and needs no second HIP.
    std::optional<Candidate> next();

    void turn_down(const Candidate & candidate, ggml_hip_outcome outcome, const std::string & detail);

    std::optional<SharedLibrary> load(const Candidate & candidate, const Bind & bind);

    // The first file that was turned down, and for this reason if one is given.
    const Attempt * first_refusal(std::optional<ggml_hip_outcome> outcome = std::nullopt) const;

    // Why nothing was loaded, as a clause: the first refusal, or else where the library is not.
    std::string failure() const;

private:
    void look_in(const Place & place);
    void record(const std::string & origin, const fs::path & path, ggml_hip_outcome outcome, const std::string & why);

    LibraryName name;
    std::deque<Place> places;
    std::deque<Candidate> found;
    std::vector<Attempt> attempts;
};

// A refusal as a clause that names the file.
std::string describe_refusal(const Attempt & attempt);

extern const LibraryName hip_name;

// Set as HIP is loaded, which is before any other library is looked for.
extern int loaded_hip_major;

}
