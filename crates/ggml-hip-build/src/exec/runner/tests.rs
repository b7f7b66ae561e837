use crate::exec::job::Protocol;
use crate::exec::progress::{self, Tally};
use crate::fixtures::assert_mentions;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::small_build::SmallBuild;
use std::time::Duration;

/// Waits, for a bounded time, until `count` jobs have started.
fn wait_for_starts(count: usize) -> String {
    format!("for _ in $(seq 3000); do [ $(grep -c start log) -ge {count} ] && break; sleep 0.01; done; sleep 0.1")
}

fn most_at_once(build: &SmallBuild) -> i32 {
    build.run().unwrap();
    let log = build.read("log");
    let running = log.lines().scan(0, |running, line| {
        *running += if line.starts_with("start") { 1 } else { -1 };
        Some(*running)
    });
    running.max().unwrap()
}

#[test]
fn the_longest_job_starts_first() {
    let build = SmallBuild::scripted(&[("", 5), ("", 90), ("", 20)]);
    build.run().unwrap();
    assert_eq!(build.read("log"), "start 1\nend 1\nstart 2\nend 2\nstart 0\nend 0\n");
}

#[test]
fn a_precompiled_header_is_made_first_when_needed_and_is_in_the_key() {
    // The header also reads a file that is no input.
    let reads_more = "echo 'object: 0 more' >\"$rule\"; rule=/dev/null";
    let mut build = SmallBuild::scripted(&[(reads_more, 1), ("", 9)]);
    build.machine.file("work/more", "");
    (build.graph.jobs[0].protocol, build.graph.jobs[1].precompiled) = (Protocol::GccPrecompile, Some(0));
    assert_eq!([build.run().unwrap(), build.run().unwrap()], [2, 0]);
    assert_eq!(build.read("log"), "start 0\nend 0\nstart 1\nend 1\n");
    build.machine.file("work/more", "changed");
    assert_eq!([build.run().unwrap(), build.run().unwrap()], [2, 0]);
    build.graph.jobs[0].args.insert(0, "-DCHANGED".into());
    assert_eq!(build.run().unwrap(), 2);
}

#[test]
fn jobs_are_limited_by_the_setting_the_jobserver_and_memory() {
    let build = |expected, jobs| SmallBuild { jobs, ..SmallBuild::scripted(&[(&wait_for_starts(expected)[..], 1); 6]) };
    assert_eq!(most_at_once(&build(4, 4)), 4);

    let server = jobserver::Client::new(2).unwrap();
    assert_eq!(most_at_once(&SmallBuild { jobserver: Some(server.clone()), ..build(3, 6) }), 3);
    assert_eq!(server.available().unwrap(), 2);

    let small = build(2, 6);
    small.machine.file("proc/meminfo", "MemTotal: 8000000 kB\nMemAvailable:  2200000 kB\n");
    assert_eq!(most_at_once(&small), 2);
}

#[test]
fn a_containers_limit_counts_as_the_free_memory() {
    let machine = FakeMachine::new();
    machine.file("proc/meminfo", "MemAvailable: 9000 kB\n").file("proc/self/cgroup", "0::/ci/job\n");
    machine.file("sys/fs/cgroup/ci/job/memory.max", "max\n").file("sys/fs/cgroup/ci/memory.max", "5000\n");
    machine.file("sys/fs/cgroup/ci/memory.stat", "anon 1000\nfile 3000\n");
    assert_eq!(machine.system(&[]).free_memory(), Some(4000));
}

#[test]
#[cfg(target_os = "linux")]
fn the_first_failure_stops_everything_and_is_shown() {
    let slow = "sh -c 'echo $$ >grandchild; exec sleep 300'";
    let failing = "while [ ! -s grandchild ]; do sleep 0.01; done; echo 'error: no such type' >&2; exit 3";
    let build = SmallBuild { jobs: 2, ..SmallBuild::scripted(&[(slow, 9), (failing, 8), ("", 1)]) };
    assert_mentions(build.run().unwrap_err(), &["compiling 1 failed", "scripted-compiler -c 1", "error: no such type"]);
    assert!(!build.read("log").contains("start 2"));
    assert_eq!([build.read("objects/0.o"), build.read("objects/1.o")], ["", ""]);
    let command_line = format!("/proc/{}/cmdline", build.read("grandchild").trim());
    let has_ended = |_| {
        std::thread::sleep(Duration::from_millis(10));
        std::fs::read(&command_line).unwrap_or_default().is_empty()
    };
    assert!((0..1000).any(has_ended));
}

#[test]
fn a_flood_of_errors_is_cut_to_the_first_and_kept_in_a_log() {
    let long_line = "head -c 5000000 /dev/zero | tr '\\0' x; echo";
    let flood =
        format!("seq 500; echo 'a.h: error: the cause'; {long_line}; seq -f 'a.h: error: number %g' 300; exit 1");
    let build = SmallBuild::scripted(&[(&flood, 1)]);
    let error = build.run().unwrap_err().to_string();
    assert_mentions(&error, &["500\na.h: error: the cause\nxxx", "x...\n", "work/failure.log"]);
    assert!(error.len() < 5000, "{}", error.len());
    assert!(build.read("failure.log").ends_with("number 300\n"));
}

#[test]
fn a_killed_compiler_is_blamed_on_memory_and_the_next_build_resumes() {
    for death in ["kill -9 $$", "echo 'clang++: error: unable to execute command: Killed'; exit 1"] {
        let build = SmallBuild::scripted(&[("", 2), (&format!("if [ ! -e died ]; then : >died; {death}; fi"), 1)]);
        assert_mentions(build.run().unwrap_err(), &["signal 9", "memory"]);
        assert_eq!(build.run().unwrap(), 1);
        assert_eq!([build.read("objects/0.o"), build.read("objects/1.o")], ["first half\nsecond half\n"; 2]);
    }
}

#[test]
fn a_compiler_that_writes_nothing_has_failed() {
    assert_mentions(SmallBuild::scripted(&[("rm \"$output\"; exit 0", 1)]).run().unwrap_err(), &["wrote no output"]);
}

#[test]
fn the_launcher_starts_each_compiler() {
    let launcher = vec!["env".into(), "MARK=from the launcher".into()];
    let build = SmallBuild { launcher, ..SmallBuild::scripted(&[("echo \"$MARK\" >mark", 1)]) };
    build.run().unwrap();
    assert_eq!(build.read("mark"), "from the launcher\n");
}

#[test]
fn progress_scales_the_time_so_far_by_the_cost_left() {
    let after = |seconds, cost_done| {
        progress::line(&Tally { done: 3, total: 9, cost_done, cost_left: 40 }, Duration::from_secs(seconds))
    };
    assert_eq!(after(5, 0).trim(), "Building ggml: 3/9");
    assert_eq!(after(5, 10).trim(), "Building ggml: 3/9, about 20 s left");
    assert_eq!(after(150, 10).trim(), "Building ggml: 3/9, about 10 min left");
}
