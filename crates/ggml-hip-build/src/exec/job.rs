//! Jobs as plain data. They run in one work folder with relative paths, so that neither a command nor its output
//! depends on where anything lives.

use crate::util::error::Result;
use crate::util::files::base_name;
use crate::util::tool::{Tool, strings};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Replaced with the work folder when a job starts, so that cache keys do not hold it.
pub const WORK_DIR: &str = "@work@";

/// An empty file, which the runner writes into the work folder.
pub const EMPTY: &str = "generated/empty";

/// Jobs, each listed after those that it needs. `K` is what a job means to its planner; the runner never looks.
#[derive(Debug, Clone)]
pub struct Graph<K> {
    pub tools: Vec<Tool>,
    pub jobs: Vec<Job<K>>,
    /// Files to write before any job, by name.
    pub generated: BTreeMap<String, String>,
    /// Folders of the tools whose place plays no part in any output.
    pub movable: Vec<PathBuf>,
    /// The length above which a command's arguments go into a response file.
    pub command_limit: Option<usize>,
}

/// How a job's tool is told where to write, and how it tells which headers it read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    /// `-o` and `-MD`, as every C compiler takes them.
    Compiler,
    /// One pass of clang, whose front end must be asked directly: the driver ignores `-MD` for a GPU.
    OnePass,
    /// Several passes of clang. Each would overwrite the last one's list, so a second run finds the headers.
    ManyPasses,
    /// As `OnePass`, for a header. It is made only if a job needs it, and never cached.
    Precompile,
    /// The same for GCC, which takes the flags of `Compiler`.
    GccPrecompile,
    /// `--output=`, and no headers.
    Bundler,
    /// `-o`, and no headers: for assembly and bitcode.
    Assembler,
}

#[derive(Debug, Clone)]
pub struct Job<K> {
    pub kind: K,
    pub protocol: Protocol,
    /// For people: `mmq.cu (gfx1103)`.
    pub name: String,
    /// An index into `Graph::tools`.
    pub tool: usize,
    /// Everything but the tool's own arguments and the output.
    pub args: Vec<String>,
    /// The source first. Headers are found by the compiler, and need not be listed.
    pub inputs: Vec<String>,
    pub output: String,
    /// The jobs that make the inputs.
    pub after: Vec<usize>,
    /// The job that precompiles this one's header.
    pub precompiled: Option<usize>,
    /// Changed copies of the inputs, which are made just before it starts.
    pub copies: Vec<ChangedCopy>,
    /// Estimated tenths of a second, for ordering and for the time left.
    pub cost: u32,
}

#[derive(Debug, Clone)]
pub struct ChangedCopy {
    pub original: String,
    pub output: String,
    /// Gets the original's bytes and `argument`.
    pub change: fn(&[u8], &str) -> Result<Vec<u8>>,
    pub argument: String,
}

impl Protocol {
    pub fn precompiles(self) -> bool {
        matches!(self, Protocol::Precompile | Protocol::GccPrecompile)
    }

    pub fn reads_headers(self) -> bool {
        !matches!(self, Protocol::Bundler | Protocol::Assembler)
    }
}

impl<K> Job<K> {
    /// Compiles `source` to `objects/<source>.<suffix>`.
    pub fn compile(kind: K, tool: usize, source: &str, flags: &[String], suffix: &str) -> Job<K> {
        Job {
            kind,
            protocol: Protocol::Compiler,
            name: base_name(source).into(),
            tool,
            args: [flags, &strings(["-c", source])].concat(),
            inputs: vec![source.into()],
            output: format!("objects/{}.{suffix}", source.replace('/', "-")),
            after: Vec::new(),
            precompiled: None,
            copies: Vec::new(),
            cost: 1,
        }
    }
}

impl<K: Clone> Graph<K> {
    pub fn new(command_limit: Option<usize>) -> Graph<K> {
        Graph { tools: Vec::new(), jobs: Vec::new(), generated: BTreeMap::new(), movable: Vec::new(), command_limit }
    }

    /// Equal tools are listed once, since each must be identified for the cache.
    pub fn add_tool(&mut self, tool: Tool) -> usize {
        self.tools.iter().position(|other| *other == tool).unwrap_or_else(|| {
            self.tools.push(tool);
            self.tools.len() - 1
        })
    }

    pub fn add_job(&mut self, job: Job<K>) -> usize {
        self.jobs.push(job);
        self.jobs.len() - 1
    }

    /// The wanted jobs, which must include those that they follow.
    pub fn only(&self, is_wanted: impl Fn(&Job<K>) -> bool) -> Graph<K> {
        let kept = self.jobs.iter().enumerate().filter(|(_, job)| job.protocol.precompiles() || is_wanted(job));
        let new_index: BTreeMap<usize, usize> = kept.clone().map(|(old, _)| old).zip(0..).collect();
        let jobs = kept.map(|(_, job)| Job {
            after: job.after.iter().map(|old| new_index[old]).collect(),
            precompiled: job.precompiled.map(|old| new_index[&old]),
            ..job.clone()
        });
        Graph { jobs: jobs.collect(), ..self.clone() }
    }
}
