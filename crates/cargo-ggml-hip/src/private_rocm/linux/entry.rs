//! Chooses the way into the root, and explains a machine that has none.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{bubblewrap, build_machine, environment, namespace, view};
use crate::engine::error::Result;

#[derive(Clone, Copy)]
pub enum Entry {
    Namespace,
    Bubblewrap,
}

impl Entry {
    pub fn detect() -> Result<Entry> {
        match namespace::probe() {
            Ok(()) => Ok(Entry::Namespace),
            Err(_) if bubblewrap::works() => Ok(Entry::Bubblewrap),
            Err(error) => {
                let sysctl = |name: &str| fs::read_to_string(Path::new("/proc/sys").join(name.replace('.', "/"))).ok();
                bail!("the private ROCm needs a mount namespace, which is refused here: {error}. {}", remedy(sysctl))
            }
        }
    }

    pub fn command(self, root: &Path, program: &OsStr) -> Command {
        let mut command = match (self, view::steps(root)) {
            (Entry::Bubblewrap, Ok(steps)) => bubblewrap::command(&steps, program),
            (_, steps) => {
                let mut command = Command::new(program);
                namespace::enter_before_exec(&mut command, root, steps);
                command
            }
        };
        environment::adjust(&mut command, root);
        command
    }
}

fn remedy(sysctl: impl Fn(&str) -> Option<String>) -> String {
    let is = |name, value| sysctl(name).is_some_and(|found| found.trim() == value);
    if is("user.max_user_namespaces", "0") {
        "An administrator can allow it with `sudo sysctl user.max_user_namespaces=15000`.".into()
    } else if is("kernel.unprivileged_userns_clone", "0") {
        "An administrator can allow it with `sudo sysctl kernel.unprivileged_userns_clone=1`.".into()
    } else if is("kernel.apparmor_restrict_unprivileged_userns", "1") {
        format!(
            "AppArmor restricts it: {}, which is used where AppArmor has a profile for it, or allow it with \
             `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
            build_machine::install_advice(&["bubblewrap"])
        )
    } else {
        "A container must be started with `--cap-add SYS_ADMIN --security-opt apparmor=unconfined \
         --security-opt seccomp=unconfined`."
            .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_names_the_setting_in_the_way() {
        let with = |setting: &str, value: &str| remedy(|name| (name == setting).then(|| format!("{value}\n")));
        assert!(with("user.max_user_namespaces", "0").contains("sysctl user.max_user_namespaces="));
        assert!(with("kernel.apparmor_restrict_unprivileged_userns", "1").contains("bubblewrap"));
        assert!(with("kernel.apparmor_restrict_unprivileged_userns", "0").contains("container"));
    }
}
