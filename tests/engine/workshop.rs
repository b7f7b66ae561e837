//! Runs small hand-made plans.

use crate::machine::{Machine, fixture};
use std::fs;
use xtask::engine::cache::{Cache, CacheSettings, Store};
use xtask::engine::env::Env;
use xtask::engine::error::Result;
use xtask::engine::plan::{Job, Kind, Plan, generated};
use xtask::engine::runner::Runner;
use xtask::engine::system::System;
use xtask::engine::tool::{Tool, strings};

pub struct Workshop {
    pub machine: Machine,
    pub plan: Plan,
    pub cache: CacheSettings,
    pub jobs: usize,
    pub launcher: Vec<String>,
    pub jobserver: Option<jobserver::Client>,
}

impl Workshop {
    pub fn new(tool: Tool) -> Workshop {
        let machine = Machine::new();
        let plan =
            Plan { tools: vec![tool], generated: [(generated::EMPTY.into(), String::new())].into(), ..Plan::default() };
        let cache = CacheSettings { dir: Some(machine.path("cache")), limit: u64::MAX };
        Workshop { machine, plan, cache, jobs: 1, launcher: Vec::new(), jobserver: None }
    }

    /// Each source is a shell script, and a cost.
    pub fn scripted(sources: &[(&str, u32)]) -> Workshop {
        let mut workshop = Workshop::new(Tool::new(fixture("scripted-compiler")));
        for (index, (script, cost)) in sources.iter().enumerate() {
            workshop.add(&index.to_string(), script).cost = *cost;
        }
        workshop
    }

    /// The host's C compiler, with `first/` and `second/` as system folders, on a file that uses `value.h`.
    pub fn with_cc() -> Workshop {
        let mut workshop = Workshop::new(Tool::new(System::real(&Env::of_process()).which("cc").unwrap()));
        workshop.machine.file("first/other.h", "").file("second dir/value.h", "#define VALUE \"original\"\n");
        let dirs = ["first", "second dir"].map(|dir| format!("-isystem{}", workshop.machine.path(dir).display()));
        workshop.plan.tools[0].args.extend(dirs);
        workshop.plan.tools[0].trial_args = Some(strings(["-x", "c"]));
        workshop.add("a.c", "#include <value.h>\nconst char text[] = VALUE;\n");
        workshop
    }

    pub fn add(&mut self, source: &str, content: &str) -> &mut Job {
        self.machine.file(&format!("work/{source}"), content);
        self.plan.jobs.push(Job::compile(Kind::Host, 0, source, &[], "o"));
        self.plan.jobs.last_mut().unwrap()
    }

    /// How many jobs were really compiled.
    pub fn run(&self) -> Result<usize> {
        let _ = fs::remove_dir_all(self.machine.path("work/objects"));
        let runner = Runner {
            work_dir: &self.machine.path("work").canonicalize().unwrap(),
            cache: &Cache::new(&self.cache, &self.machine.path("local")),
            system: &System { root: self.machine.path(""), ..System::real(&Env::of_process()) },
            launcher: &self.launcher,
            jobs: self.jobs,
            jobserver: self.jobserver.as_ref(),
            terminal: None,
            warnings: &self.machine.warnings,
        };
        Ok(runner.run(&self.plan)?.ran.len())
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.machine.path("work").join(name)).unwrap_or_default()).into()
    }

    pub fn store(&self) -> Store {
        Store::at(self.cache.dir.as_ref().unwrap())
    }
}
