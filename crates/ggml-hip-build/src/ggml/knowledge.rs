//! The form of what we know about one version of ggml's HIP backend. `known` has the entries.

/// Everything that a build may assume of a tree beyond what it can read from the files themselves.
#[derive(Debug)]
pub struct Knowledge {
    /// The digest of `src/ggml-cuda`. A version number does not identify a tree: projects carry patched copies.
    pub digest: &'static str,
    /// Its folders in `native/trees`. A file of a later one replaces an earlier one's of that name.
    pub native_dirs: &'static [&'static str],
    /// How to prune a kernel file, given its name split at the dashes.
    pub pruning: fn(&[&str]) -> Option<Pruning>,
    /// The header that splits a file into two units, and the files that are long enough to gain by it.
    pub split_units: Option<(&'static str, &'static [&'static str])>,
    /// Files that are compiled together, a line for each unit. No two of a line may define the same name, and the
    /// benchmark must find their kernels unchanged. An instance goes by what follows `-instance-`, and a line has at
    /// most six of them, all of one kind.
    pub joined_units: &'static [&'static str],
    /// The instances whose kernels no AMD chip launches, and that no other file names once it is pruned.
    pub idle_files: &'static [&'static str],
    /// The start of a file's name, and its cost. The first match counts.
    pub costs: &'static [(&'static str, Cost)],
}

/// The header that spares the compiler the kernels which cannot be launched, and the defines that it reads.
pub type Pruning = (&'static str, Vec<String>);

/// Tenths of a second to compile a file. Only the ratios matter: they put long jobs first, and scale the time left.
#[derive(Debug, Clone, Copy)]
pub struct Cost {
    pub host: u32,
    pub one_chip: u32,
}

pub const fn cost(host: u32, one_chip: u32) -> Cost {
    Cost { host, one_chip }
}
